package source

import (
	"context"
	"errors"
	"time"

	"pqfs/decode/base/parallel"
)

// A mount outlives its credentials, and people renew those by rewriting a file. renewable holds a client
// that is made from credentials at its first use, and again when a server turns them down. It is safe
// for concurrent use.
type renewable[Client any] struct {
	load func(ctx context.Context) (*Client, error)

	lock    parallel.Lock
	client  *Client
	renewed time.Time
}

// badCredentials is an error that other credentials may get past.
type badCredentials struct{ error }

func (b badCredentials) Unwrap() error { return b.error }

// use calls request with the client, and once more if the credentials had to be read again.
func (r *renewable[Client]) use(ctx context.Context, request func(*Client) error) error {
	client, err := r.otherThan(ctx, nil)
	if err != nil {
		return refusal{error: err}
	}
	err = request(client)
	if _, isBad := errors.AsType[badCredentials](err); !isBad {
		return err
	}
	renewed, loadErr := r.otherThan(ctx, client)
	if loadErr != nil || renewed == client {
		return err // what the server said tells more
	}
	return request(renewed)
}

// otherThan returns the current client, and first loads one if that is the one that has failed.
func (r *renewable[Client]) otherThan(ctx context.Context, failed *Client) (*Client, error) {
	if err := r.lock.Lock(ctx); err != nil {
		return nil, err
	}
	defer r.lock.Unlock()
	const leastGap = time.Second // or each file of a dataset would ask the identity provider
	if r.client != failed || time.Since(r.renewed) < leastGap {
		return r.client, nil
	}
	client, err := r.load(ctx)
	if failed != nil {
		r.renewed = time.Now()
	}
	if err == nil {
		r.client = client
	}
	return client, err
}
