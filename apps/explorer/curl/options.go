package curl

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// curl's options, as name, name,letter or either with = if it takes a value.
// Any other is refused, since its value could not be distinguished from the URL.
const (
	supportedOptions = `request,X= url= url-query= get,G head,I globoff,g path-as-is compressed
		header,H= user-agent,A= referer,e= cookie,b= range,r= user,u= oauth2-bearer=
		data,d= data-ascii= data-binary= data-raw= data-urlencode= json= form,F= form-string=`

	// These do not affect the request.
	noOpOptions = `silent,s show-error,S verbose,v include,i show-headers location,L fail,f fail-with-body fail-early
		progress-bar,# no-progress-meter no-buffer,N write-out,w= disable,q basic raw styled-output no-styled-output
		http1.0,0 http1.1 http2 http2-prior-knowledge http3 ipv4,4 ipv6,6 no-keepalive keepalive-time= tcp-nodelay
		tlsv1,1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3 trace= trace-ascii= trace-time stderr= create-dirs
		junk-session-cookies,j remote-header-name,J remote-time,R noproxy= ssl-no-revoke`

	ignoredOptions = `output,o= output-dir= remote-name,O dump-header,D= cookie-jar,c= insecure,k cacert= capath= ciphers= tls-max=
		max-time,m= connect-timeout= max-redirs= max-filesize= limit-rate= speed-limit,Y= speed-time,y=
		retry= retry-delay= retry-max-time= retry-all-errors retry-connrefused location-trusted post301 post302 post303
		proto= proto-redir= parallel,Z`

	unsupportedOptions = `config,K= upload-file,T= netrc,n netrc-file= netrc-optional digest ntlm negotiate anyauth aws-sigv4=
		cert,E= cert-type= key= key-type= pass= pinnedpubkey= proxy,x= proxy-user,U= proxy-header= socks5= socks5-hostname=
		resolve= connect-to= interface= unix-socket= abstract-unix-socket= request-target= time-cond,z= continue-at,C=
		etag-compare= variable= next,:`
)

// options holds a command's parsed options, in order.
type options struct {
	*Command
	lastValues           map[string]string // each option's final value
	urls, query, cookies []string
	headerLines          []string
	data                 *strings.Builder // nil without a data option
	parts                []string         // of a multipart body
}

func (o *options) isSet(name string) bool {
	_, ok := o.lastValues[name]
	return ok
}

var letterAndEquals = regexp.MustCompile(`^(-[A-Za-z]+)=`)

func (o *options) parse(args []string) error {
	flags := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	handlers := map[string]func(name, value string){}
	define := func(specs string, handle func(name, value string)) {
		for spec := range strings.FieldsSeq(specs) {
			spec, takesValue := strings.CutSuffix(spec, "=")
			name, letter, _ := strings.Cut(spec, ",")
			if takesValue {
				flags.StringP(name, letter, "", "")
			} else {
				flags.BoolP(name, letter, false, "")
			}
			handlers[name] = handle
		}
	}
	define(supportedOptions, o.set)
	define(noOpOptions, func(_, _ string) {})
	define(ignoredOptions, func(name, _ string) { addNote(&o.Ignored, "--"+name) })
	define(unsupportedOptions, func(name, _ string) { addNote(&o.Missing, formatFlag(flags.Lookup(name))) })

	// pflag would drop the = of -d=x, which curl keeps. No argument has a NUL.
	for i, arg := range args {
		args[i] = letterAndEquals.ReplaceAllString(arg, "${1}\x00=")
	}
	err := flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		handlers[flag.Name](flag.Name, strings.Replace(value, "\x00", "", 1))
		return nil
	})
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok { // its message would quote the value too
		return fmt.Errorf("the option %.40q is not one that Porthole knows", unknown.GetSpecifiedName())
	}
	if err != nil {
		return fmt.Errorf("%.80w", err)
	}
	o.urls = append(o.urls, flags.Args()...)
	return nil
}

func formatFlag(flag *pflag.Flag) string {
	if flag.Shorthand == "" {
		return "--" + flag.Name
	}
	return "-" + flag.Shorthand + " (--" + flag.Name + ")"
}

func (o *options) set(name, value string) {
	o.lastValues[name] = value
	switch name {
	case "url":
		o.urls = append(o.urls, value)
	case "url-query":
		encoded, raw := strings.CutPrefix(value, "+")
		if !raw {
			encoded = o.urlencode(value)
		}
		o.query = append(o.query, encoded)
	case "header":
		if strings.HasPrefix(value, "@") {
			lines := strings.FieldsFunc(o.readArgument(value), func(c rune) bool { return c == '\r' || c == '\n' })
			o.headerLines = append(o.headerLines, lines...)
		} else {
			o.headerLines = append(o.headerLines, value)
		}
	case "cookie":
		if strings.Contains(value, "=") {
			o.cookies = append(o.cookies, value)
		} else if value != "" {
			addNote(&o.Missing, "the cookie file of -b") // unnamed, as it may be a mistyped cookie
		}
	case "data", "data-ascii":
		if strings.HasPrefix(value, "@") {
			value = stripNewlines.Replace(o.readArgument(value))
		}
		o.addData(value, true)
	case "data-binary", "json":
		o.addData(o.readArgument(value), name != "json")
	case "data-raw":
		o.addData(value, true)
	case "data-urlencode":
		o.addData(o.urlencode(value), true)
	case "form", "form-string":
		o.addPart(value, name == "form-string")
	}
}

// checkFileReference reports whether value is an @file reference, and records it as missing if so.
func (o *options) checkFileReference(value string) bool {
	name, ok := strings.CutPrefix(value, "@")
	if name == "-" && ok {
		addNote(&o.Missing, "standard input (@-)")
	} else if ok {
		addNote(&o.Missing, "the file "+name)
	}
	return ok
}

func (o *options) addData(value string, separate bool) {
	if o.data == nil {
		o.data = &strings.Builder{}
	}
	if separate && o.data.Len() > 0 {
		o.data.WriteByte('&')
	}
	o.data.WriteString(value)
}

// urlencode returns the encoding of content, =content, name=content, @file or name@file.
func (o *options) urlencode(value string) string {
	name, content, named := strings.Cut(value, "=")
	if !named {
		name, content = "", value
		if at := strings.Index(value, "@"); at >= 0 {
			name, content = value[:at], o.readArgument(value[at:])
			if content == "" {
				return ""
			}
		}
	}
	if name != "" {
		name += "="
	}
	return name + url.QueryEscape(content)
}
