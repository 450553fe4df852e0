package model

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The tokens that a refresh yields.
const (
	NewAccessToken  = "dummy-new-access"
	NewRefreshToken = "dummy-new-refresh"
)

// Tokens stands in for the server that renews a subscription's login.
type Tokens struct {
	// Access is the token that it gives, after so long. A client that did not wait would lose it.
	Access string
	Takes  time.Duration

	spent   atomic.Int32
	revoked atomic.Bool
}

// Spent counts the requests so far.
func (s *Tokens) Spent() int { return int(s.spent.Load()) }

// Revoke has every later request refused.
func (s *Tokens) Revoke() { s.revoked.Store(true) }

func (s *Tokens) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/oauth/token") {
		http.NotFound(w, r)
		return
	}
	s.spent.Add(1)
	time.Sleep(s.Takes)
	w.Header().Set("Content-Type", "application/json")
	if s.revoked.Load() {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":{"code":"refresh_token_expired"}}`)
		return
	}
	fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"expires_in":28800,"scope":"user:inference user:profile"}`,
		s.Access, NewRefreshToken)
}

// WebToken is an unsigned one for a made-up account.
func WebToken(expiry time.Time) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	const account = `{"chatgpt_plan_type":"plus","chatgpt_account_id":"account","chatgpt_user_id":"user"}`
	claims := fmt.Sprintf(`{"exp":%d,"email":"a@example.test","https://api.openai.com/auth":%s}`, expiry.Unix(), account)
	return encode(`{"alg":"none"}`) + "." + encode(claims) + "." + encode("none")
}

// Start serves until the test ends, for a client that can be given the address.
func (s *Tokens) Start(t testing.TB) (url string) {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL + "/oauth/token"
}

// StartProxy is for a client whose address for it is fixed. The variables make it a proxy that answers every request itself.
func (s *Tokens) StartProxy(t testing.TB) (env []string) {
	tokens := httptest.NewUnstartedServer(s)
	certificate, file := selfSigned(t, "platform.claude.com", "api.anthropic.com")
	tokens.Config.ErrorLog = log.New(io.Discard, "", 0) // Other clients try the proxy too, and do not trust it.
	tokens.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	tokens.StartTLS()
	t.Cleanup(tokens.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := tunnel(w, tokens.Listener.Addr().String()); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	}))
	t.Cleanup(proxy.Close)
	return []string{"HTTPS_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1", "NODE_EXTRA_CA_CERTS=" + file}
}

func tunnel(w http.ResponseWriter, address string) error {
	server, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer server.Close() //nolint:errcheck // The client has gone.
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(server, client)
	return nil
}

func selfSigned(t testing.TB, names ...string) (certificate tls.Certificate, file string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "scripted login"}, DNSNames: names, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	file = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, file
}
