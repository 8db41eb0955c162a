package cli_test

import "testing"

func TestWasThisYouCommand(t *testing.T) {
	f := newFixture(t)
	f.openStore()
	f.assertCommand("was-this-you 192.0.2.7 --json", 0, `"verdict":"cannot_tell"`, `"id":"no_addresses"`, `"sent_at":null`)
	f.assertCommand("was-this-you 192.0.2.7 --site me@shop.example", 2, "e-mail address")

	f.stdin = "\ufeffUser-Agent: curl/8\r\n"
	f.assertCommand("was-this-you --site shop.example", 0, "No, that was not us.")

	f.stdin = "hello"
	f.assertCommand("was-this-you", 2, "neither a request's headers")
}

func TestKeysRotateListAndSign(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("keys rotate", 0, "signing", "announced")
	f.assertCommand("keys rotate --compromised", 0, "withdrawn")
	f.assertCommand("keys list --json", 0, `"state":"signing"`, `"retired_at":null`)
	f.assertCommand("keys sign challenge", 0, "==\n")
}
