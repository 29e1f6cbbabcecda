package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
)

// keyService is the address of the stand-in that new stacks keep their key with, or "" for a passphrase.
var keyService string

// UseKeyService makes every later stack of this process use Pulumi's hashivault secrets provider, with a stand-in on
// loopback that protects nothing. Deriving a key from a passphrase takes 40% of a small run of Pulumi.
func UseKeyService() {
	keyService = httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var given struct{ Plaintext, Ciphertext string }
		_ = json.NewDecoder(request.Body).Decode(&given) // Pulumi refuses an empty key.
		key := cmp.Or(given.Plaintext, given.Ciphertext)
		_ = json.NewEncoder(response).Encode(map[string]any{"data": map[string]string{"plaintext": key, "ciphertext": key}})
	})).URL
}

// secretsProvider returns the value of `stack init --secrets-provider`, and the variables that it needs.
func secretsProvider() (name string, environment []string) {
	// A test may make further stacks, with the default provider.
	environment = []string{"PULUMI_CONFIG_PASSPHRASE="}
	if keyService == "" {
		return "passphrase", environment
	}
	return "hashivault://key", append(environment, "VAULT_SERVER_URL="+keyService, "VAULT_SERVER_TOKEN=unused")
}
