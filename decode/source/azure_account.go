package source

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"golang.org/x/oauth2"

	"pqfs/decode/base/fault"
)

// azureAccount is where a storage account is, and the secrets that the environment has for it.
type azureAccount struct {
	name, endpoint string
	key, sas       string
}

// azureDomains are Microsoft's own. A table's log may name any host, and credentials must not go to it.
var azureDomains = []string{
	".core.windows.net", ".core.usgovcloudapi.net", ".core.chinacloudapi.cn", ".fabric.microsoft.com",
}

// azureSettings reads the variables of Azure's command line, and the names that other readers have for them.
func azureSettings() azureAccount {
	connection := map[string]string{}
	for setting := range strings.SplitSeq(os.Getenv("AZURE_STORAGE_CONNECTION_STRING"), ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(setting), "="); ok {
			connection[strings.ToLower(name)] = value
		}
	}
	if len(connection) == 0 {
		return azureAccount{
			name:     cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT"), os.Getenv("AZURE_STORAGE_ACCOUNT_NAME")),
			endpoint: os.Getenv("AZURE_STORAGE_SERVICE_ENDPOINT"),
			key:      cmp.Or(os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_ACCOUNT_KEY")),
			sas:      os.Getenv("AZURE_STORAGE_SAS_TOKEN"),
		}
	}
	account := azureAccount{
		name:     connection["accountname"],
		endpoint: connection["blobendpoint"],
		key:      connection["accountkey"],
		sas:      connection["sharedaccesssignature"],
	}
	if suffix := connection["endpointsuffix"]; account.endpoint == "" && suffix != "" && account.name != "" {
		account.endpoint = "https://" + account.name + ".blob." + suffix
	}
	return account
}

// findAzureAccount returns the account of a URL's host, or the environment's if that is empty.
func findAzureAccount(host string) (azureAccount, error) {
	account := azureSettings()
	if _, endpointHost, ok := strings.Cut(account.endpoint, "://"); ok && account.name == "" {
		if name, _, isAccounts := strings.Cut(endpointHost, ".blob."); isAccounts {
			account.name = name
		}
	}
	if name, _, _ := strings.Cut(host, "."); name != "" {
		if account.name != "" && !strings.EqualFold(account.name, name) {
			account = azureAccount{} // the settings are another account's
		}
		account.name = name
	}
	isMicrosofts := func(domain string) bool { return strings.HasSuffix(host, domain) }
	switch {
	case account.endpoint != "":
		account.endpoint = strings.TrimSuffix(account.endpoint, "/")
	case account.name == "":
		return account, fault.Invalid.New("the Azure storage account is unknown: set AZURE_STORAGE_ACCOUNT, " +
			"or give abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/KEY")
	case !strings.Contains(host, "."):
		account.endpoint = "https://" + account.name + ".blob.core.windows.net"
	case slices.ContainsFunc(azureDomains, isMicrosofts):
		account.endpoint = "https://" + strings.Replace(host, ".dfs.", ".blob.", 1)
	default:
		return account, fault.Invalid.New("%s is no host of Azure's; "+
			"to use it, set AZURE_STORAGE_SERVICE_ENDPOINT", host)
	}
	return account, nil
}

func (a azureAccount) signer(ctx context.Context) (signer, error) {
	if a.sas != "" {
		return a.addSAS, nil
	}
	if a.key != "" {
		key, err := base64.StdEncoding.DecodeString(a.key)
		if err != nil || a.name == "" {
			return nil, errors.New("an Azure account key must be in base64, and needs the account's name")
		}
		return func(request *http.Request) error {
			signWithKey(request, a.name, key)
			return nil
		}, nil
	}
	tokens, err := azureTokens(ctx)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n") // a paragraph follows for each place that was tried
		return nil, fault.SendUnsigned.For(fmt.Errorf("no Azure credentials: set AZURE_STORAGE_KEY or "+
			"AZURE_STORAGE_SAS_TOKEN, or run `az login` (%s)", reason))
	}
	return bearer(tokens), nil
}

func (a azureAccount) addSAS(request *http.Request) error {
	if request.URL.RawQuery != "" {
		request.URL.RawQuery += "&"
	}
	request.URL.RawQuery += strings.TrimPrefix(a.sas, "?")
	return nil
}

// signWithKey is Azure's Shared Key scheme, for a GET with no other headers than those that pqfs sends.
func signWithKey(request *http.Request, account string, key []byte) {
	header := request.Header
	header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
	lines := []string{request.Method}
	for _, name := range []string{
		"Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type", "Date",
		"If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range",
	} {
		lines = append(lines, header.Get(name))
	}
	for _, name := range []string{"x-ms-date", "x-ms-version"} {
		lines = append(lines, name+":"+header.Get(name))
	}
	lines = append(lines, "/"+account+request.URL.EscapedPath())
	query := request.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		lines = append(lines, name+":"+query.Get(name))
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(strings.Join(lines, "\n")))
	header.Set("Authorization", "SharedKey "+account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

// findAzureIdentity is a variable so that a test can supply an identity of its own.
var findAzureIdentity = func() (azcore.TokenCredential, error) {
	if !mayUseMachineIdentity {
		return nil, errors.New("a test looks no further")
	}
	return azidentity.NewDefaultAzureCredential(nil)
}

// azureTokens gets a first token, as only that shows whether there is an identity.
func azureTokens(ctx context.Context) (oauth2.TokenSource, error) {
	identity, err := findAzureIdentity()
	if err != nil {
		return nil, err
	}
	tokens := entraTokens{identity}
	first, err := tokens.get(ctx)
	return oauth2.ReuseTokenSource(first, tokens), err // a login through the command line caches nothing
}

// entraTokens is an Azure identity as an oauth2.TokenSource.
type entraTokens struct{ identity azcore.TokenCredential }

func (e entraTokens) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), defaultStall)
	defer cancel()
	return e.get(ctx)
}

func (e entraTokens) get(ctx context.Context) (*oauth2.Token, error) {
	options := policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}}
	token, err := e.identity.GetToken(ctx, options)
	return &oauth2.Token{AccessToken: token.Token, Expiry: token.ExpiresOn}, err
}
