package source

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	"golang.org/x/oauth2"
)

// Google's and Azure's stores need two kinds of GET each, which net/http sends for a fraction of the size
// and start-up time of their libraries. Only finding credentials is left to the vendors' code.

// mayUseMachineIdentity is false in every test, so that none can ask a metadata server or use the
// developer's own login, whatever its environment holds.
var mayUseMachineIdentity = !testing.Testing()

// A signer adds credentials to a request that is otherwise complete.
type signer func(request *http.Request) error

func unsigned(*http.Request) error { return nil }

func bearer(tokens oauth2.TokenSource) signer {
	return func(request *http.Request) error {
		token, err := tokens.Token()
		if err != nil {
			return badCredentials{refusal{error: fmt.Errorf("cannot get an access token: %w", withoutURL(err))}}
		}
		token.SetAuthHeader(request)
		return nil
	}
}

// restClient sends signed requests.
type restClient struct{ signer renewable[signer] }

func newRESTClient(load func(ctx context.Context) (signer, error)) *restClient {
	client := &restClient{}
	client.signer.load = func(ctx context.Context) (*signer, error) {
		sign, err := load(ctx)
		return &sign, err
	}
	return client
}

// get returns a response of status 200 or 206, or an error.
func (c *restClient) get(ctx context.Context, address string, header http.Header) (response *http.Response, err error) {
	err = c.signer.use(ctx, func(sign *signer) error {
		request, err := newRequest(ctx, address, header)
		if err != nil {
			return err
		}
		if err := (*sign)(request); err != nil {
			return err
		}
		response, err = send(request)
		if refusedWith(err, http.StatusUnauthorized) {
			return badCredentials{err}
		}
		return err
	})
	return response, err
}

// getListing fills listing from the body of a response.
func (c *restClient) getListing(
	ctx context.Context, address string, header http.Header, unmarshal func([]byte, any) error, listing any,
) error {
	response, err := c.get(ctx, address, header)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // only read

	const largestPage = 64 << 20 // 5,000 of the longest names take a quarter of this
	body, err := io.ReadAll(io.LimitReader(response.Body, largestPage))
	if err != nil {
		return err
	}
	if err := unmarshal(body, listing); err != nil {
		return malformedListing(err)
	}
	return nil
}

func malformedListing(err error) error {
	return refusal{error: fmt.Errorf("the server sent a malformed listing: %w", err)}
}
