package redact

import "strings"

const minTokenLength = 16

// dottedPrefixes start dotted tokens that gitleaks' shapes do not fully cover. The first is any JWT.
var dottedPrefixes = [...]string{"eyJ", "ya29.", "hvs.", "dp.st."}

func isDottedByte(c byte) bool { return isNameByte(c) || c == '.' }

// findTokens finds secrets by their shape alone.
func (s *scan) findTokens() {
	t := s.text
	for i := 0; i < len(t); i++ {
		if !isAlnum(t[i]) {
			continue
		}
		if i > 0 && t[i-1] == '\\' && t[i] == 'n' { // an escaped line break
			continue
		}
		end := skipWhile(t, i, isNameByte)
		switch word, length := t[i:end], measureToken(t[i:]); {
		case length > 0:
			end = skipWhile(t, i+length, isNameByte)
			s.addSpan(i, end)
		case hasAnyPrefix(t[i:], dottedPrefixes[:]...):
			end = skipWhile(t, i, isDottedByte)
			// Base64 of any JSON starts as a JWT does, and may be a payload to run.
			if token := strings.TrimRight(t[i:end], "."); len(token) >= 24 && hasDigit(token) && (t[i] != 'e' || strings.Count(token, ".") >= 2) {
				s.addSpan(i, i+len(token))
			}
		case strings.EqualFold(word, "bearer") && strings.HasPrefix(t[end:], " "):
			if v := s.findValue(end + 1); v.end-v.start >= minTokenLength || hasDigit(t[v.start:v.end]) {
				s.maskValue(v)
			}
		}
		i = end - 1
	}
}

// isRandom tells a token from a name made of words, such as npm_config_registry.
func isRandom(text string) bool {
	longest := 0
	for i := 0; i < len(text); i++ {
		end := skipWhile(text, i, isAlnum)
		longest = max(longest, end-i)
		i = end
	}
	mixed := text != strings.ToLower(text) && text != strings.ToUpper(text)
	return longest >= minTokenLength || hasDigit(text) && (longest >= 10 || mixed)
}

// findPrivateKeys hides the base64 lines of a PEM or PGP private key, and nothing else between its markers.
func (s *scan) findPrivateKeys() {
	t := s.text
	isBase64 := func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
	for i := 0; ; {
		marker := strings.Index(t[i:], "PRIVATE KEY")
		if marker < 0 {
			return
		}
		i += marker + len("PRIVATE KEY")
		if !hasAnyPrefix(t[i:], "-----", " BLOCK-----") || !strings.Contains(t[max(0, i-40):i], "-----BEGIN") {
			continue
		}
		i += strings.IndexByte(t[i:], '-')
		for last := -1; i < len(t) && !strings.HasPrefix(t[i:], "-----END"); {
			if t[i] == '\\' {
				i = min(i+2, len(t))
				continue
			}
			end := skipWhile(t, i, isBase64)
			line := t[i:end]
			follows := last >= 0 && i-last <= 4 && strings.Trim(t[last:i], " \r\n\\rn") == ""
			if line != strings.ToLower(line) && (follows || len(line) >= minTokenLength && !isPath(line)) {
				if follows {
					i = last
				}
				s.addSpan(i, end)
				last = end
			}
			i = max(end, i+1)
		}
	}
}

// findURLSecrets hides the passwords, signatures and webhook keys of URLs.
func (s *scan) findURLSecrets() {
	t := s.text
	for i := 0; ; {
		scheme := strings.Index(t[i:], "://")
		if scheme < 0 {
			break
		}
		start := i + scheme + len("://")
		i = skipWhile(t, start, func(c byte) bool { return c > ' ' && strings.IndexByte("/\\'\"", c) < 0 })
		host := t[start:i]
		if at := strings.LastIndexByte(host, '@'); at >= 0 {
			s.maskUserinfo(start, start+at)
			host = host[at+1:]
		}
		s.maskWebhookPath(strings.ToLower(host), i)
	}
	for i := range len(t) {
		if t[i] != '?' && t[i] != '&' {
			continue
		}
		equals := skipWhile(t, i+1, isNameByte)
		if strings.HasPrefix(t[equals:], "=") && isQuerySecret(t[i+1:equals]) {
			if v := s.findValue(equals + 1); v.end-v.start >= 12 && !strings.ContainsAny(t[v.start:v.end], "./") {
				s.maskValue(v)
			}
		}
	}
}

func isQuerySecret(name string) bool {
	switch strings.ToLower(name) {
	case "key", "sig", "signature", "x-amz-signature", "x-goog-signature", "code", "session", "sessionid", "session_id", "sid", "appid":
		return true
	}
	return false
}

func (s *scan) maskUserinfo(start, end int) {
	user, password, hasSeparator := strings.Cut(s.text[start:end], ":")
	if len(user) >= 20 && isName(user) && hasDigit(user) {
		s.addSpan(start, start+len(user))
	}
	if from := end - len(password); hasSeparator && !isReference(password) {
		if strings.ContainsAny(password, ";|&<>`(") || hasExpansion(password) {
			end = min(end, findLiteralEnd(s.text, from))
		}
		s.addSpan(from, end)
	}
}

// maskWebhookPath hides the part of a webhook's path that lets anyone post to it.
func (s *scan) maskWebhookPath(host string, at int) {
	t := s.text
	switch {
	case strings.HasPrefix(host, "hooks."), strings.HasSuffix(host, ".webhook.office.com"):
	case host == "api.telegram.org" && strings.HasPrefix(t[at:], "/bot"):
		at += len("/bot")
		s.addSpan(at, skipWhile(t, at, func(c byte) bool { return isNameByte(c) || c == ':' }))
		return
	case !hasAnyPrefix(t[at:], "/api/webhooks/", "/hooks/", "/webhook/", "/webhooks/"):
		return
	}
	for strings.HasPrefix(t[at:], "/") {
		end := skipWhile(t, at+1, func(c byte) bool { return isNameByte(c) || c == '@' })
		if step := t[at+1 : end]; isRandom(step) && len(step) >= minTokenLength && skipWhile(step, 0, isDigit) < len(step) ||
			strings.HasPrefix(host, "hooks.") && !strings.HasPrefix(t[end:], "/") && len(step) >= 6 {
			s.addSpan(at+1, end)
		}
		at = end
	}
}
