package redact_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/redact"
)

// randomSuffix is split from each prefix, so that no scanner takes this file for a leak.
const randomSuffix = "q7Zp3LmX9vB2nK5tR8wY4cH6jD1fG0sA"

// parseMarkedText reads a text in which each secret stands between « and ».
func parseMarkedText(text string) (plain, masked string) {
	for {
		before, rest, found := strings.Cut(text, "«")
		if !found {
			return plain + text, masked + text
		}
		secret, after, _ := strings.Cut(rest, "»")
		plain = plain + before + secret
		masked = masked + before + redact.Placeholder
		text = after
	}
}

var textCases = map[string][]string{
	"SQL": {
		"ALTER USER ann WITH PASSWORD '«tea4two»'",
		`psql -c "create role ann login password '«tea4two»'; drop table a"`,
		`mysql -e "CREATE USER 'ann'@'%' IDENTIFIED BY '«tea4two»'"`,
		"CREATE USER ann\nPASSWORD '«tea4two»';",
		"ALTER USER ann IDENTIFIED\tBY\n  '«tea4two»';",
		`psql -c 'CREATE DATABASE a' -c "CREATE USER ann PASSWORD '«tea4two»'"`,
		"grep password 'notes.txt'",
		"echo create user; cat password 'notes.txt'",
	},
	"shapes": {
		"echo «ghp_" + randomSuffix + "» | gh auth login --with-token",
		"use «sk-ant-api03-" + randomSuffix + "».",
		"«xoxb-1234567890-" + randomSuffix + "»",
		"id «AKIA" + "Q7ZP3LMX9VB2NK5T»",
		"«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + randomSuffix + "» expired",
		`line\n«glpat-` + randomSuffix + "»",
		"-----BEGIN RSA PRIVATE" + " KEY-----\n«" + randomSuffix + "\r\n" + randomSuffix + "\nAb==»\n-----END RSA PRIVATE KEY-----",
		`"-----BEGIN PRIVATE` + ` KEY-----\n«` + randomSuffix + `\nAb==»\n-----END PRIVATE KEY-----\n"`,
	},
	"addresses": {
		"psql postgres://app:«hunter2»@db.internal:5432/main",
		"redis://:«p@ss»@cache",
		"git clone https://«" + randomSuffix + "»@example.com/a.git",
		"curl 'https://example.com/?page=2&access_token=«abc»&sig=«" + randomSuffix + "»&x=1'",
		"https://hooks.slack.com/services/T01/B02/«" + randomSuffix + "»",
		"https://discord.com/api/webhooks/123456789012345678/«" + randomSuffix + "»",
		"https://api.telegram.org/bot«123:" + randomSuffix + "»/getMe",
	},
	"names": {
		"TOKEN=«abc» make deploy",
		"export PGPASSWORD='«p&ss;w0rd»'",
		`STRIPE_KEY="«abc def»" ./run`,
		"AWS_SECRET_ACCESS_KEY=«/K7MDENG+" + randomSuffix + "»",
		"GITHUB_TOKEN_PROD=«abc»",
		"API_KEY=«abc»; curl -H \"X-Api-Key: $API_KEY\" example.com",
		`{"user": "ann", "clientSecret":"«abc»"}`,
		`curl -d "{\"password\":\"«abc»\"}"`,
		"db:\r\n  password: «swordfish»\r\n",
		"password = «swordfish»",
		`curl -H "Authorization: Bearer «abc»" -H 'X-Auth-Token:«def»'`,
		"curl -H 'authorization: Basic «YTpi»'",
		"curl -H 'Cookie: a=«1x»; b=«2y»' example.com",
		"//registry.example.com/:_authToken=«abc»",
		"kubectl create secret generic db --from-literal=password=«abc»",
	},
	"flags": {
		"tool --password «abc» --verbose",
		"tool --api-key=«abc» run",
		"tool --password \\\n  «abc»",
		"tool --passphrase '«correct horse battery»'",
		"curl -sSu ann:«abc» example.com",
		"curl -u 'ann:«a;b»' example.com",
		"curl -b 'sid=«abc»' example.com",
		"mysql -uroot -p«abc» shop",
		"mysql -p'«a b»' shop",
		"sh -c 'mysqldump -p«abc» shop'",
		"docker login -u ann -p «abc» example.com",
		"redis-cli -a «abc» ping",
		"aws configure set aws_secret_access_key «abc»",
	},
	"programs": {
		"dotnet nuget push a.nupkg -k «abc» -s feed",
		"cargo login --registry mine «abc»",
		"python -m twine upload -u ann -p «abc» dist/a.whl",
		"docker exec safe vault login «abc»",
		"vault login -method=userpass username=ann password=«abc»",
		"vault kv put secret/db url=«abc»",
		"npm config set //registry.example.com/:_authToken «abc»",
		"htpasswd -bc users ann «abc»",
		"htpasswd -n -B -C 10 -b ann «abc»",
		"kubectl create secret generic db --from-literal=a=«abc» --from-literal b='«d e»'",
		"az login -u ann -p «abc»",
		"az keyvault secret set --name a --value «abc»",
		"openssl enc -pass «pass:abc»",
		"git config --global github.token «abc»",
		"poetry config http-basic.mine ann «abc»",
		"redis-cli -h cache auth «abc»",
		"smbclient -U ann%«abc» //host/share",
		"7z a -p«abc» a.7z src",
	},
	"input": {
		"echo «abc» | docker login -u ann --password-stdin",
		"echo -n '«p&ss;w0rd»' |\n  helm registry login --password-stdin example.com",
		`printf '%s\n' "«abc»" | tr -d x | gh secret set NAME`,
		"gh auth login --with-token <<< '«a&b»'",
		"docker login --password-stdin <<'END'\n«abc»\nEND",
		"cat <<END | docker login --password-stdin\n«abc»\nEND",
		"echo «abc» | sudo -S apt-get update && echo done | cat",
		"ssh host 'echo «abc» | sudo -S ls'",
		"echo ann:«abc» | sudo chpasswd",
	},
	"variables": {
		`T=«abc»; curl -H "Authorization: Bearer $T" example.com`,
		`export t='«a&b»' && [ -n "$t" ] && curl -u "ann:${t}" example.com`,
		`A=«abc»; B="$A"; echo "$B" | docker login --password-stdin`,
		`P=«abc»; git clone https://ann:$P@example.com/a.git`,
	},
	"code stays visible": {
		"echo reboot | sh -s -- --password-stdin",
		"echo reboot | sh | docker login --password-stdin",
		"echo reboot | sudo -S bash",
		"echo reboot | sudo -S -i",
		"echo reboot || docker login --password-stdin",
		"echo $(reboot) | docker login --password-stdin",
		"T=reboot; tool --token $T; $T",
		"T=src; tool --token $T; rm -r ${T%x}",
		"T='«a» b'; tool --token $T",
		"export GIT_SSH_COMMAND=reboot; tool --token $GIT_SSH_COMMAND; git fetch",
		"rm -r cargo login src",
		"sudo rm -r echo src | docker login --password-stdin",
		"echo reboot | sudo -S $SHELL",
		"echo ${OTHER} $other | docker login --password-stdin",
		"git config alias.token reboot",
		"TOKEN=$(rm -rf x)",
		"TOKEN=`rm -rf x`",
		`TOKEN="$(cat ~/.ssh/id_rsa)"`,
		`TOKEN="«a»$(reboot)"`,
		"password=«x»;rm -rf y",
		"password=«x»>out",
		"password= rm -rf x",
		"tool --password\nreboot",
		"tool --password >out",
		"echo 'password='«x»;reboot;''",
		"# it's\necho 'password='«x»;reboot;'' #'",
		"eval TOKEN='«x»;reboot'",
		"ssh host --password '«x»;reboot'",
		"TOKEN='rm -rf x'; $TOKEN",
		"TOKEN=reboot; eval \"$TOKEN\"",
		"curl https://example.com/?token=«a»$AWS_SECRET",
		"curl https://a:$(reboot)@example.com",
		"sudo -p password: reboot now",
		"Cookie: a=«b»; LD_PRELOAD=x.so ls",
		"-----BEGIN PRIVATE" + " KEY-----\nrm -rf /home/ann/Projects/Important\n-----END PRIVATE KEY-----",
		"echo eyJjb21tYW5kIjoicm0gLXJmIC8ifQ123456 | base64 -d",
		"token = fetch_token(2)",
	},
	"ordinary text": {
		"git show 59977b1c0ffee59977b1c0ffee59977b1c0ffee00:internal/token.go",
		"tool --token-file /run/token --password-stdin x --no-auth y",
		"TOKEN_FILE=secret.txt SSH_KEY=~/.ssh/id PWD=src TOKEN=$OTHER",
		"mkdir -p src && mysql -p shop && ssh -p 22 host",
		"docker run -u 1000:1000 -p 80:80 app && git push -u origin a:b",
		"git push origin -u fix:main && docker build --secret id=a,src=key.pem .",
		"--- PASS: TestToken",
		"fix auth: handle the token: it expires",
		"npm_config_registry_mirror=x sk-learn-is-a-library-name",
		"ssh://git@example.com:22/a?page_token=abc&key=name",
		"max_tokens=100 auth=true",
		"cat /srv/hooks/59977b1c0ffee59977b1c0ffee",
	},
}

func TestText(t *testing.T) {
	for kind, cases := range textCases {
		for _, c := range cases {
			plain, want := parseMarkedText(c)
			if got := redact.Text(plain); got != want {
				t.Errorf("%s: Text(%q)\n got %q\nwant %q", kind, plain, got, want)
			}
			if again := redact.Text(want); again != want {
				t.Errorf("%s: masking %q again gave %q", kind, want, again)
			}
		}
	}
}

func TestWordsAndTextAgree(t *testing.T) {
	for _, c := range [][]string{
		{"tool", "--password", "«p&ss;w0rd»", "src"},
		{"tool", "--client-secret=«correct horse»"},
		{"curl", "-u", "ann:«abc»", "-H", "Authorization: token «def»", "--user=bob:«ghi»"},
		{"/usr/bin/mysql", "-p«abc»", "-p", "shop"},
		{"env", "TOKEN=«abc»", "DB_PASS=«two words»", "make"},
		{"sshpass", "-p", "«abc»", "ssh", "-p", "22", "host"},
		{"tmux", "new", "TOKEN=«a» make deploy"},
		{"sh", "-c", "TOKEN=«a»;reboot"},
		{"tool", "--token", "$(reboot)"},
		{"tool", "--token", "--verbose", "--secret", "./file"},
	} {
		var plain, want []string
		for _, word := range c {
			p, w := parseMarkedText(word)
			plain = append(plain, p)
			want = append(want, w)
		}
		before := slices.Clone(plain)
		if got := redact.Words(plain); !slices.Equal(got, want) || !slices.Equal(plain, before) {
			t.Errorf("Words(%q)\n got %q\nwant %q", before, got, want)
		}
		line := func(words []string) string { return "'" + strings.Join(words, "' '") + "'" }
		if got := redact.Text(line(plain)); got != line(want) {
			t.Errorf("Text(%s)\n got %s\nwant %s", line(plain), got, line(want))
		}
	}
}

func TestJSON(t *testing.T) {
	for _, c := range []string{
		`{"a":[{"b":{"apiKey":"«x y»"}}],"id":12345678901234567890}`,
		`{"credentials":{"user":"«ann»","list":["«a»"],"on":true}}`,
		`{"command":"TOKEN=«abc» make","args":["--password","«abc»","src"]}`,
		`{"env":[{"name":"DB_PASSWORD","value":"«abc»"},{"name":"MODE","value":"fast"}]}`,
		`{"token":"«x»; reboot now","auth":{"command":"make login"},"pass":"«a;b$c»"}`,
		`{"commands":["TOKEN=«abc» make deploy"]}`,
		`{"«ghp_` + randomSuffix + `»":1}`,
		`{"token":"$(reboot)","password_file":"a","secret":"/run/secret"}`,
		`{"password":"«abc»", broken`,
		`{} password=«abc»`,
	} {
		plain, want := parseMarkedText(c)
		if got := redact.JSON([]byte(plain)); string(got) != want {
			t.Errorf("JSON(%s)\n got %s\nwant %s", plain, got, want)
		}
	}
	if got := string(redact.JSON([]byte(`{ "p\u0069n": 1234 }`))); got != `{"pin":"[masked]"}` {
		t.Errorf("a number under an escaped name gave %s", got)
	}
}

func TestNameWords(t *testing.T) {
	for name, want := range map[string]string{
		"getHTTPServer": "get http server", "userIDs": "user ids", "X-API-Key": "x api key", "a.b_c2": "a b c", "": "",
	} {
		if got := strings.Join(redact.SplitName(name), " "); got != want {
			t.Errorf("NameWords(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzNeverHidesSubstitution(f *testing.F) {
	for _, cases := range textCases {
		for _, c := range cases {
			plain, _ := parseMarkedText(c)
			f.Add(plain, uint(len(plain)/2), true)
			f.Add(plain, uint(len(plain)/2), false)
		}
	}
	f.Fuzz(func(t *testing.T, text string, at uint, spaced bool) {
		// A blank alone can make text look like code.
		code := "$(reboot)"
		if spaced {
			code = "$(reboot now)"
		}
		at %= uint(len(text) + 1)
		text = text[:at] + code + text[at:]
		quoted, _ := json.Marshal(map[string]string{"token": text})
		for _, got := range []string{redact.Text(text), redact.Words([]string{"--token", text})[1], string(redact.JSON(quoted))} {
			if !strings.Contains(got, code) {
				t.Errorf("%q became %q", text, got)
			}
		}
		if masked := redact.JSON([]byte(text)); json.Valid([]byte(text)) && !json.Valid(masked) {
			t.Errorf("JSON(%q) = %q", text, masked)
		}
	})
}

// Text skips its scan for a plain name, and a part of a script never does.
func FuzzFastPathMissesNoSecret(f *testing.F) {
	for _, text := range []string{"main.go", "-phunter2", "token=hunter2", "AKIA" + "IOSFODNN7EXAMPLE"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := redact.Text(text), redact.FindSecrets("").MaskPart(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	})
}

func BenchmarkText(b *testing.B) {
	for b.Loop() {
		redact.Text(`cd /home/ann/src/app && CGO_ENABLED=0 go test ./... -run 'TestParse' 2>&1 | tail -20`)
	}
}

// Throughput should be about the same at both sizes.
func BenchmarkRepeats(b *testing.B) {
	for _, unit := range []string{"token=", "token: ", "a://", "?key=", "'", "-u ", "eyJ.", "cookie=a=b;", "-----BEGIN PRIVATE" + " KEY-----", "pass\\", "-ua:", "://hooks.a/a", "a=$a ", "echo a|", "<<a ", "cat<<<a|", "a|"} {
		for name, size := range map[string]int{"64K": 64 << 10, "1M": 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(unit+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					redact.Text(text)
				}
			})
		}
	}
}
