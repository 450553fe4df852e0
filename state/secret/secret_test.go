package secret

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// The tokens are put together here, so that no scanner takes this file for a leak.
var (
	forgeToken = "ghp_" + strings.Repeat("Ab3", 12)
	cloudKey   = "AKIA" + strings.Repeat("AB34", 4)
	keyFile    = "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat("MIIE", 16) + "\nAB==\n-----END PRIVATE KEY-----"
)

func TestIsFile(t *testing.T) {
	for file, want := range map[string]bool{
		".env": true, "api/.env.local": true, "tls/server.key": true, "example.com.key": true, "/home/me/.ssh/work": true,
		"/home/me/.config/BraveSoftware/Default/Cookies": true, "ssh_host_rsa_key": true, "service-account-1.json": true,
		".env.example": false, ".env.ts": false, "go.env": false, "ca.pem": false, "id_rsa.pub": false, ".npmrc": false,
		"/home/me/.ssh/config": false, "/home/me/.ssh/known_hosts": false, "my.ssh/notes": false, ".config/opencode/x": false,
	} {
		if IsFile(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func TestIsVariable(t *testing.T) {
	for entry, want := range map[string]bool{
		"GITHUB_TOKEN=x": true, "PGPASSWORD=x": true, "MYSQL_PWD=x": true, "SMTP_PASS=x": true, "stripe_secret_key=x": true,
		"AWS_SECRET_ACCESS_KEY=/x+slash": true, "WEBHOOK_URL=https://localhost/x": true, "SSH_AUTH_SOCK=/dev/null": true,
		"DATABASE_URL=postgres://app:x@localhost/db": true, "PIP_INDEX_URL=https://x@localhost/simple": true,
		"HTTPS_PROXY=me:x@localhost:3128": true, "MAVEN_OPTS=-Dpassword=x": true, "ANYTHING=" + forgeToken: true,
		"npm_config_//localhost/:_authToken=x": true,

		"PWD=/gone": false, "OLDPWD=/gone": false, "KEYBOARD_LAYOUT=us": false, "MAX_THINKING_TOKENS=9000": false,
		"GIT_AUTHOR_EMAIL=me@localhost": false, "GIT_CONFIG_KEY_0=user.name": false, "SKIP_AUTH=true": false, "TOKEN_TTL=60": false,
		"DATABASE_URL=postgres://app@localhost/db": false, "GOOGLE_APPLICATION_CREDENTIALS=/dev/null": false,
		"NEXT_PUBLIC_MAP_KEY=x": false, "XAUTHORITY=x": false, "GOPRIVATE=x": false, "PATH=/opt/node@20/bin": false,
	} {
		if name, value, _ := strings.Cut(entry, "="); IsVariable(name, value) != want {
			t.Errorf("%s: want %v", entry, want)
		}
	}
}

func TestMaskHitsOnlyWhatIsSurelySecret(t *testing.T) {
	values := ValuesIn([]string{
		"SMTP_PASS=made-up-value", "API_TOKEN=made-up-value-longer", "DATABASE_URL=postgres://app:hunter2x9@localhost/db",
		"TEST_DATABASE_URL=postgres://postgres:postgres@localhost/db", "DB_PASSWORD=password", "KEYBOARD_LAYOUT=us-international",
	})
	for text, want := range map[string]string{
		"made-up-value-longer, made-up-value": "***, ***",
		"connect with hunter2x9":              "connect with ***",
		"a " + forgeToken + " b " + cloudKey:  "a *** b ***",
		"key:\n" + keyFile + "\nok":           "key:\n***\nok",
	} {
		if got := values.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{
		"postgres://postgres:postgres@localhost/db password us-international", "API_KEY=test go test", "task-" + strings.Repeat("a1", 30),
		"sk-ant-a-rather-long-name-of-a-css-class", "-----BEGIN " + "PRIVATE KEY-----\nFAIL TestKey", "x" + cloudKey,
	} {
		if got := values.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTokensLeavesOutPlaceholders(t *testing.T) {
	text := "AKIAIOSFODNN7EXAMPLE ghp_" + strings.Repeat("x", 36) + " '" + forgeToken + "'"
	tokens := Tokens(text)
	if len(tokens) != 1 || text[tokens[0].Start:tokens[0].End] != forgeToken {
		t.Errorf("got %+v", tokens)
	}
}

func TestMaskShapes(t *testing.T) {
	for text, want := range map[string]string{
		"psql postgres://me:pw@localhost": "psql postgres://me:***@localhost",
		"login --password pw":             "login --password ***",
		"mysql -u me -ppw":                "mysql -u me -p***",
		"redis-cli -a pw ping":            "redis-cli -a *** ping",
		"Authorization: Basic abcdefgh":   "Authorization: Basic ***",
		"echo " + cloudKey:                "echo ***",
		"unexpected token: comma":         "unexpected token: comma",
	} {
		if got := MaskShapes(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzMaskKeepsJSONValid(f *testing.F) {
	const quoted = `made"up\value1`
	values := ValuesIn([]string{"A_TOKEN=" + quoted})
	for _, seed := range []string{"\n" + forgeToken + `"`, keyFile, quoted} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line, _ := json.Marshal(text)
		var read string
		if err := json.Unmarshal([]byte(values.Mask(string(line))), &read); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(read, quoted) || strings.Contains(read, "\n"+forgeToken) {
			t.Fatalf("got %q", read)
		}
	})
}

func TestAssignmentsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"A=x#1\nB=y z\n",
		"\ufeff# C=no\r\n\r\nexport A='x#1' # mine\r\n  B = \"y z\"\r\nC=$B\r\nno assignment",
	} {
		if got := Assignments(text); !slices.Equal(got, []string{"A=x#1", "B=y z"}) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzAssignments(f *testing.F) {
	f.Add("export A='x' # y\nB=\"")
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range ValuesIn(Assignments(text)) {
			if value.Text == "" {
				t.Fatal("an empty secret would mask everything")
			}
		}
	})
}

func TestWithoutLogins(t *testing.T) {
	for settings, want := range map[string]string{
		"registry=http://localhost/\r\n//localhost/:_authToken=pw\r\nfund=false": "registry=http://localhost/\r\nfund=false",
		"npmScopes:\n  a:\n    npmAuthToken: pw\n    npmAlwaysAuth: true\n":      "npmScopes:\n  a:\n    npmAlwaysAuth: true\n",
		"index-url = https://me:pw@localhost/simple":                             "index-url = https://localhost/simple",
		"<server><id>a</id><password>pw</password></server>":                     "<server><id>a</id></server>",
		"<!-- The password to use\n | the password for it -->\n<a/>":             "<!-- The password to use\n | the password for it -->\n<a/>",
		"<a><add key=\"ClearTextPassword\" value=\"pw\" /></a>":                  "<a></a>",
		"BUNDLE_GEMS__EXAMPLE__COM: \"me:pw\"\nBUNDLE_BUILD__PG: \"--x\"\n":      "BUNDLE_BUILD__PG: \"--x\"\n",
		"repoPassword=pw\norg.gradle.caching=true\n":                             "org.gradle.caching=true\n",
	} {
		if got := WithoutLogins(settings); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMaskFieldsLeavesCommandsAlone(t *testing.T) {
	type finding struct{ Message, Command string }
	type event struct{ Findings []finding }
	events := []*event{nil, {[]finding{{Message: "it printed password=pw", Command: "PASSWORD=pw make"}}}}
	MaskFields(events)
	if got := events[1].Findings[0]; got != (finding{"it printed password=***", "PASSWORD=pw make"}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheShortestTokenOfEachShapeIsMaskedWhereverItStands(t *testing.T) {
	for _, shape := range tokenShapes {
		token := shape.start + (strings.Repeat("A1", 40) + shape.extra)[80+len(shape.extra)-shape.shortest:]
		for indent := range 2 * shortestToken {
			before := strings.Repeat("a b ", shortestToken)[:indent] + " "
			if got := maskTokens(before + token); got != before+Masked {
				t.Fatalf("%s after %d bytes gives %q", shape.kind, len(before), got)
			}
		}
	}
}
