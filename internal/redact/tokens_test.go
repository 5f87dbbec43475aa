package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEveryGeneratedShapeIsMaskedAndCodeStaysVisible(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range tokenShapes {
		token := shape.prefix
		for _, run := range shape.runs {
			for range max(run.min, min(run.max, 24), -12*run.max) {
				c := byte(random.IntN(128))
				for !run.containsByte(c) || len(token) == 0 && !isAlnum(c) {
					c = byte(random.IntN(128))
				}
				token += string(c)
			}
		}
		if actual := Text("./run " + token + ";rm -r x"); actual != "./run [masked];rm -r x" {
			t.Errorf("%s is shown as %s", token, actual)
		}
	}
}

func TestBareTokensAreMasked(t *testing.T) {
	hex, mixed := strings.Repeat("3fa9c07b1e", 12), strings.Repeat("q7Zp3LmX9v", 12)
	for _, token := range []string{
		"pul-" + hex[:40], "LTAI" + mixed[:20], "CLOJARS_" + hex[:60], "sha256~" + mixed[:43], "fo1_" + mixed[:43], "fm2_" + mixed + "+/a==",
	} {
		if actual := Words([]string{"./deploy", token})[1]; actual != Placeholder {
			t.Errorf("%s is shown as %s", token, actual)
		}
	}
}

func TestIdentifiersAreNotTokens(t *testing.T) {
	for _, text := range []string{
		"git show " + strings.Repeat("3fa9c07b1e", 4), "s.removeAllFilesInDirectory()", "NPM_CONFIG_USERCONFIG2_PATH",
		"API-Gateway2Configuration", "path.to.the.module2.that.has.a.long.qualified.name", "ext_module2LoaderFactoryImpl",
	} {
		if actual := Text(text); actual != text {
			t.Errorf("%s is shown as %s", text, actual)
		}
	}
}

func TestPasswordArgumentsAreMasked(t *testing.T) {
	for _, command := range []string{
		"unzip -P % a.zip", "unzip -oqP % a.zip", "unzip -P% a.zip", "zip -rP % a.zip src", "7za x -p% a.7z", "7zz a -p% a.7z src",
		"unrar x -p% a.rar", "rar a -hp% a.rar src", "unar -p % a.rar", "pdftotext -upw % a.pdf", "pdftk a.pdf input_pw % output b.pdf",
		"mkpasswd %", "rclone obscure %", "mosquitto_passwd -b users ann %",
	} {
		plain, expected := strings.Replace(command, "%", "tea4two", 1), strings.Replace(command, "%", Placeholder, 1)
		if text, words := Text(plain), strings.Join(Words(strings.Fields(plain)), " "); text != expected || words != expected {
			t.Errorf("%s is shown as %q and %q", plain, text, words)
		}
	}
	for _, command := range []string{"unrar x -p archive.rar", "unrar x -p- archive.rar", "unzip -p a.zip notes", "mkpasswd -m yescrypt"} {
		if actual := Text(command); actual != command {
			t.Errorf("%s is shown as %s", command, actual)
		}
	}
}
