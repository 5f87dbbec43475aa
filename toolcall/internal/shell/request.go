package shell

import (
	"net/url"
	"strings"

	functiontool "github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

// bindRequest records the method, headers and body that curl or wget sends to address.
func (c *invocation) bindRequest(address string) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	send, ok := weburl.Need(need.Send, address)
	if !ok {
		return
	}
	request := functiontool.Request{Method: "POST", URL: address, Headers: map[string][]string{}}
	var parts []string
	for _, arg := range c.args {
		if arg.flag == nil {
			continue
		}
		switch arg.flag.Name {
		case "--data", "--post-data":
			if text := c.input.text; arg.text == "@-" && text != nil {
				arg.text = strings.TrimSuffix(text.text, "\n")
			}
			parts = append(parts, arg.text)
		case "--data-urlencode", "--form", "--form-string":
			parts = append(parts, encodeField(arg.text))
		case "--upload-file":
			request.Method = "PUT"
		case "--header":
			name, text, _ := strings.Cut(arg.text, ":")
			name = strings.ToLower(name)
			if name == "accept" || name == "content-type" || name == "user-agent" {
				continue
			}
			request.Headers[name] = append(request.Headers[name], strings.TrimSpace(text))
		case "--user":
			request.Headers["authorization"] = append(request.Headers["authorization"], arg.text)
		case "--cookie":
			request.Headers["cookie"] = append(request.Headers["cookie"], arg.text)
		default:
			continue
		}
		switch {
		case arg.isStatic():
		case arg.flag.Name == "--header" || arg.flag.Name == "--user" || arg.flag.Name == "--cookie":
			c.unresolved = true // usually a token from the environment, so the same text means the same request
		default:
			c.addOneTimeNeed()
			return
		}
	}
	if c.hasFlag("-G") {
		request.Method = "GET"
	}
	for _, method := range c.findFlags("--request", "--method") {
		request.Method = strings.ToUpper(method.text)
	}
	request.Body = strings.Join(parts, "&")
	c.expandedBytes += len(request.Body)
	if c.consumeBudget(1 + len(parts)) {
		c.addNeeds(request.BuildNeeds(send)...)
	}
}

// bindItems reads the request items of HTTPie and its like, whose exact arguments are already part of their need.
func (c *invocation) bindItems() {
	request := functiontool.Request{Method: "POST"}
	var fields []string
	for _, arg := range c.listOperands() {
		name, file, hasAt := strings.Cut(arg.text, "@")
		switch {
		case request.URL == "" && arg.text == strings.ToUpper(arg.text) && !strings.ContainsAny(arg.text, ":./"):
			request.Method = arg.text
		case request.URL == "":
			request.URL = arg.text
		case hasAt && file != "" && !strings.ContainsAny(strings.TrimRight(name, ":="), ":=/"):
			// An item is @file, field@file, field=@file or field:=@file.
			file, _, _ = strings.Cut(file, ";")
			c.addFileNeed(need.Read, c.dir, newLiteral(file), nil)
			c.bindUpload(file)
		case strings.Contains(arg.text, "=") && !strings.Contains(arg.text, "=="):
			fields = append(fields, encodeField(strings.Replace(arg.text, ":=", "=", 1)))
		}
	}
	c.bindInput(c.bindUpload)
	request.Body = strings.Join(fields, "&")
	if fields != nil && request.BuildNeeds(need.Need{})[0].Suggested == need.Once {
		c.width = "once"
	}
}

// encodeField escapes the value in name=value, which curl sends literally.
func encodeField(field string) string {
	name, text, found := strings.Cut(field, "=")
	if !found {
		return url.QueryEscape(field)
	}
	return name + "=" + url.QueryEscape(text)
}
