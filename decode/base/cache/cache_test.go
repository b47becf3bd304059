package cache

import (
	"context"
	"testing"
	"testing/synctest"
)

type item struct{ recycled bool }

func (*item) Weight() int64 { return 750 }
func (i *item) Recycle()    { i.recycled = true }

func get(ctx context.Context, s *Space, n int) (*item, Pin) {
	it, pin, _ := s.Get(ctx, Key{}.Below(n), func() (*item, error) { return &item{}, nil })
	return it, pin
}

func TestTheOldestUnpinnedItemGoesFirst(t *testing.T) {
	c := New(3000)
	s := c.NewSpace()
	var items []*item
	for n := range 4 {
		it, pin := get(t.Context(), s, n)
		items = append(items, it)
		if n > 0 {
			pin.Release()
		}
	}
	if items[0].recycled || !items[1].recycled || items[2].recycled || c.Bytes() != 3000 {
		t.Errorf("items %v %v %v, %d bytes", items[0], items[1], items[2], c.Bytes())
	}
}

func TestASpentItemLastsUntilItsLastPin(t *testing.T) {
	s := New(3000).NewSpace()
	it, first := get(t.Context(), s, 0)
	_, second := get(t.Context(), s, 0)
	first.Spend()
	if it.recycled {
		t.Error("recycled while pinned")
	}
	second.Release()
	if !it.recycled || s.Has(Key{}.Below(0)) {
		t.Error("kept after it was spent")
	}
}

func TestOneCallersInterruptDoesNotFailTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(3000).NewSpace()
		loads := 0
		ctx, cancel := context.WithCancel(t.Context())
		untilCancelled := func() (*item, error) {
			<-ctx.Done()
			return &item{}, ctx.Err()
		}
		go func() {
			if _, _, err := s.Get(ctx, Key{}, untilCancelled); err == nil {
				t.Error("the interrupted caller got no error")
			}
		}()
		synctest.Wait()
		errs := make(chan error)
		for range 5 {
			go func() {
				_, _, err := s.Get(t.Context(), Key{}, func() (*item, error) { loads++; return &item{}, nil })
				errs <- err
			}()
		}
		synctest.Wait()
		cancel()
		for range 5 {
			if err := <-errs; err != nil {
				t.Error(err)
			}
		}
		if loads != 1 {
			t.Errorf("%d loads", loads)
		}
	})
}
