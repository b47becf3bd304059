package cache_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	. "pqfs/decode/pqtest"
)

var (
	kind      = cache.NewKind()
	lane      = kind.Key(0)
	otherLane = kind.Key(1)
)

// large is a load that takes a reservation.
const large = 2 << 20

type weight int64

func (w weight) Weight() int64 { return int64(w) }

func pinned(s *cache.Space, n int, bytes weight) *cache.Pin {
	_, pin, err := s.Get(context.Background(), kind.Key(n), func() (weight, error) { return bytes, nil })
	return Must(&pin, err)
}

// full returns a space without room, and the charge that takes it all.
func full() (*cache.Space, *cache.Charge) {
	s := cache.New(0).NewSpace()
	return s, new(s.Charge(cache.WorkRoom))
}

func TestReleasingTwicePanics(t *testing.T) {
	s := cache.New(0).NewSpace()
	pinned(s, 0, 1) // so that the count of pins does not give it away
	for name, release := range map[string]func(){
		"Pin.Release":    pinned(s, 0, 1).Release,
		"Pin.Spend":      pinned(s, 0, 1).Spend,
		"Charge.Release": new(s.Charge(1)).Release,
	} {
		release()
		if !Panics(release) {
			t.Errorf("%s did not panic", name)
		}
	}
}

func TestZeroValuesAreSafe(t *testing.T) {
	var pin cache.Pin
	var charge cache.Charge
	var hold cache.Hold
	for name, call := range map[string]func(){
		"Pin.Release":    pin.Release,
		"Pin.Spend":      pin.Spend,
		"Charge.Release": charge.Release,
		"Hold.Keep":      func() { hold.Keep(lane, &pin) },
		"Hold.Finish":    func() { hold.Finish(lane, &pin) },
		"Hold.Close":     hold.Close,
	} {
		for n := range 2 {
			if Panics(call) {
				t.Errorf("call %d of %s panicked", n+1, name)
			}
		}
	}
}

func TestACloneOutlivesItsPin(t *testing.T) {
	s := cache.New(0).NewSpace()
	pin := pinned(s, 0, 1)
	pin.Clone()
	pin.Release()
	if !s.Has(kind.Key(0)) {
		t.Error("the item was evicted")
	}
}

func TestANilHoldKeepsNothing(t *testing.T) {
	c := cache.New(0)
	var hold *cache.Hold
	hold.Keep(lane, pinned(c.NewSpace(), 0, 1))
	if c.Bytes() != 0 {
		t.Errorf("%d bytes stay", c.Bytes())
	}
}

func TestALaneKeepsAnItemForEachPart(t *testing.T) {
	s := cache.New(1 << 20).NewSpace()
	var hold cache.Hold
	defer hold.Close()
	hold.Keep(otherLane, pinned(s, 0, 1))
	last := parallel.Parts() + 1
	for n := 1; n <= last; n++ {
		hold.Keep(lane, pinned(s, n, 1))
	}
	for n := range last + 1 {
		if s.Has(kind.Key(n)) != (n != 1) {
			t.Errorf("item %d: cached is %t", n, s.Has(kind.Key(n)))
		}
	}
}

func TestFinishLetsGoOfAnItemThatWasKeptTwice(t *testing.T) {
	s := cache.New(1 << 20).NewSpace()
	var hold cache.Hold
	defer hold.Close()
	hold.Keep(lane, pinned(s, 0, 1))
	hold.Keep(lane, pinned(s, 0, 1))
	hold.Finish(lane, pinned(s, 0, 1))
	if s.Has(kind.Key(0)) {
		t.Error("the item stays")
	}
}

func TestAHoldKeepsLessPastTheLimit(t *testing.T) {
	for busy, want := range map[int64][2]bool{
		0:                        {true, true},
		cache.WorkRoom - large/2: {false, true},
		cache.WorkRoom + large:   {false, false},
	} {
		s := cache.New(0).NewSpace()
		s.Charge(busy)
		var hold cache.Hold
		hold.Keep(lane, pinned(s, 0, large))
		hold.Keep(lane, pinned(s, 1, large))
		if got := [2]bool{s.Has(kind.Key(0)), s.Has(kind.Key(1))}; got != want {
			t.Errorf("with %d bytes busy: got %v, want %v", busy, got, want)
		}
	}
}

func TestMakeRoomEmptiesALaneOnlyIfItMust(t *testing.T) {
	for bytes, want := range map[int64]bool{large: true, cache.WorkRoom: false} {
		s := cache.New(0).NewSpace()
		var hold cache.Hold
		hold.Keep(lane, pinned(s, 0, large))
		hold.MakeRoom(t.Context(), s, lane, bytes)
		if s.Has(kind.Key(0)) != want {
			t.Errorf("for %d bytes: cached is %t", bytes, !want)
		}
	}
}

func TestMakeRoomSpendsAnItemThatNoPartCanStillWant(t *testing.T) {
	allParts := weight(parallel.Parts() << 20)
	for later, want := range map[weight]bool{allParts / 2: true, allParts * 2: false} {
		s := cache.New(1 << 30).NewSpace()
		var hold cache.Hold
		hold.Keep(lane, pinned(s, 0, large))
		hold.Keep(lane, pinned(s, 1, later))
		hold.MakeRoom(t.Context(), s, lane, large)
		if s.Has(kind.Key(0)) != want || !s.Has(kind.Key(1)) {
			t.Errorf("before %d bytes: cached are %t and %t", later, s.Has(kind.Key(0)), s.Has(kind.Key(1)))
		}
	}
}

func TestOnlyOptionalWorkIsRefused(t *testing.T) {
	type admission func(*cache.Space, context.Context, int64) (cache.Charge, error)
	for name, admit := range map[string]admission{"Admit": (*cache.Space).Admit, "Reserve": (*cache.Space).Reserve} {
		s := cache.New(large).NewSpace()
		optional := cache.Optional(t.Context())
		exact, err := admit(s, optional, large+cache.WorkRoom)
		if err != nil {
			t.Errorf("%s of all the room: %v", name, err)
		}
		exact.Release()
		if _, err := admit(s, optional, large+cache.WorkRoom+1); !errors.Is(err, cache.ErrNoRoom) {
			t.Errorf("%s of optional work: %v", name, err)
		}
		if _, err := admit(s, t.Context(), large+cache.WorkRoom+1); err != nil {
			t.Errorf("%s of necessary work: %v", name, err)
		}
	}
}

func TestLoadsWithoutRoomTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := full()
		turns := make(chan cache.Charge, 3)
		for range 3 {
			go func() { turns <- Must(s.Reserve(t.Context(), large)) }()
		}
		for range 3 {
			synctest.Wait()
			if len(turns) != 1 {
				t.Fatalf("%d loads have a turn", len(turns))
			}
			turn := <-turns
			turn.Release()
		}
	})
}

func TestTheWaitForATurnEndsWithItsContext(t *testing.T) {
	s, _ := full()
	Must(s.Reserve(t.Context(), large))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Reserve(ctx, large); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

type work struct {
	charge cache.Charge
	closed int
}

func (w *work) Close() {
	w.closed++
	w.charge.Release()
}

func parkedIn(s *cache.Space) *work {
	w := &work{}
	s.Park(w)
	return w
}

func TestUnparkedWorkIsNotClosed(t *testing.T) {
	s := cache.New(0).NewSpace()
	w := parkedIn(s)
	open := s.Unpark(w)
	s.Clear()
	if !open || w.closed != 0 {
		t.Errorf("open is %t, closed %d times", open, w.closed)
	}
}

func TestParkedWorkIsClosedOnceACacheOfNewerItemsHasPassedIt(t *testing.T) {
	s := cache.New(0).NewSpace()
	old := parkedIn(s)
	pinned(s, 0, cache.WorkRoom*2/3).Release()
	recent := parkedIn(s)
	s.HasRoom(0)
	if old.closed != 0 {
		t.Fatal("it was closed too early")
	}
	pinned(s, 1, cache.WorkRoom*2/3).Release()
	s.HasRoom(0)
	if old.closed != 1 || recent.closed != 0 || s.Unpark(old) {
		t.Errorf("the old was closed %d times, and the recent %d", old.closed, recent.closed)
	}
}

func TestParkedWorkIsClosedForItsMemory(t *testing.T) {
	s, charge := full()
	old := &work{charge: *charge}
	s.Park(old)
	recent := parkedIn(s)
	_, err := s.Admit(cache.Optional(t.Context()), large)
	if err != nil || old.closed != 1 || recent.closed != 0 {
		t.Errorf("%v; the old was closed %d times, and the recent %d", err, old.closed, recent.closed)
	}
}

func TestOnlySoMuchWorkIsParked(t *testing.T) {
	s := cache.New(0).NewSpace()
	oldest := parkedIn(s)
	for range 1000 {
		parkedIn(s)
	}
	if oldest.closed != 1 {
		t.Errorf("closed %d times", oldest.closed)
	}
}

func TestClearClosesOnlyItsOwnSpacesWork(t *testing.T) {
	c := cache.New(0)
	s := c.NewSpace()
	other := parkedIn(c.NewSpace())
	own := parkedIn(s)
	s.Clear()
	if own.closed != 1 || other.closed != 0 {
		t.Errorf("its own was closed %d times, and the other %d", own.closed, other.closed)
	}
}

func TestWorkThatOutlivesItsSpaceIsNotParked(t *testing.T) {
	s := cache.New(0).NewSpace()
	s.Clear()
	if late := parkedIn(s); late.closed != 1 || s.Unpark(late) {
		t.Errorf("it was closed %d times", late.closed)
	}
}
