package source

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
)

// SetAzureIdentity stands in for the default chain until the test ends.
func SetAzureIdentity(t *testing.T, identity azcore.TokenCredential) {
	before := findAzureIdentity
	findAzureIdentity = func() (azcore.TokenCredential, error) { return identity, nil }
	t.Cleanup(func() { findAzureIdentity = before })
}

// AzureRequestsGoTo returns the URL of a location's container, without sending anything.
func AzureRequestsGoTo(l Location) string { return l.(*storeLocation).store.(*azureStore).container }

// TokenFor returns the bearer token that a location would be sent, without sending anything.
func TokenFor(l Location) (string, error) {
	return l.(*httpLocation).token.read(l.(*httpLocation).address)
}
