package webtest

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
)

// OperatorPassword is the password that EnableOperator sets.
const OperatorPassword = "correct horse battery"

// EnableOperator turns the operator's pages on.
func (i *Installation) EnableOperator() { i.Config.OperatorPassword = OperatorPassword }

// SignInOperator makes every later request carry an operator session.
func (i *Installation) SignInOperator() {
	i.t.Helper()
	i.EnableOperator()

	i.cookies = i.SendForm("/operator/sign-in", url.Values{"password": {OperatorPassword}}).Result().Cookies()
	if len(i.cookies) == 0 {
		i.t.Fatal("the operator's sign-in set no cookie")
	}
}

// NewFormRequest returns a POST request with values as its form.
func (i *Installation) NewFormRequest(target string, values url.Values) *http.Request {
	request := httptest.NewRequestWithContext(i.t.Context(), http.MethodPost, target, strings.NewReader(values.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	return request
}

// SendForm returns the response to a POST request with values.
func (i *Installation) SendForm(target string, values url.Values) *httptest.ResponseRecorder {
	return i.SendRequest(i.NewFormRequest(target, values))
}
