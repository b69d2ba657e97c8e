package expand

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

// NoValue is what a Go template prints for an absent parameter.
const NoValue = "<no value>"

var (
	identifier   = regexp.MustCompile(`[A-Za-z_]\w*`)
	validOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
)

// CheckOptions refuses the goTemplateOptions on which Argo CD panics.
func (e *Engine) CheckOptions() error {
	for _, option := range e.options {
		if e.goTemplate && !slices.Contains(validOptions, option) {
			return fmt.Errorf("goTemplateOptions has %.100q; use one of %s", option, strings.Join(validOptions, ", "))
		}
	}
	return nil
}

func (t *Text) compileGo() {
	e := t.engine
	if err := e.CheckOptions(); err != nil {
		t.Err = &Error{Err: err}
		return
	}
	if strings.Count(t.source, "{{") > maxActions {
		t.Err = &Error{Err: e.refuse(errActions)}
		return
	}
	// Registering all 200 functions for each string is most of what Argo CD's renderer spends its time on.
	named := template.FuncMap{}
	for _, word := range identifier.FindAllString(t.source, -1) {
		if function, ok := functions[word]; ok && named[word] == nil {
			named[word] = e.withLimits(word, function)
		}
	}
	program, err := template.New("").Funcs(named).Option(e.options...).Parse(t.source)
	if err != nil {
		t.Err = t.failure(err, nil)
		return
	}
	t.program = program
	p := newInstrumenter(e, t.source)
	t.segments = p.segments(program.Tree)
	if err := p.install(program); err != nil {
		t.Err = &Error{Err: e.refuse(err)}
	}
}

// segments returns nil unless the template is only text and fields.
func (p *instrumenter) segments(tree *parse.Tree) []segment {
	var segments []segment
	literal := ""
	for _, node := range tree.Root.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			literal += string(node.Text)
		case *parse.ActionNode:
			first := node.Pipe.Cmds[0]
			field, ok := first.Args[0].(*parse.FieldNode)
			if !ok || len(node.Pipe.Decl) > 0 || len(node.Pipe.Cmds) > 1 || len(first.Args) > 1 {
				return nil
			}
			segments = append(segments, segment{literal: literal, action: p.actionAt(node.Pos), key: strings.Join(field.Ident, "."), path: field.Ident})
			literal = ""
		default:
			return nil
		}
	}
	return append(segments, segment{literal: literal})
}

func (t *Text) execute(params Params) *Error {
	e := t.engine
	err := t.program.Execute((*outputWriter)(e), params)
	var unknowable *UnknowableError
	switch {
	case err == nil:
		return nil
	case e.refusal != nil:
		return &Error{Action: e.action, Err: e.refusal}
	case errors.As(err, &unknowable):
		return &Error{Action: e.action, Err: unknowable}
	}
	return t.failure(err, e.reads[e.firstRead:])
}

// text/template gives the position and the cause of an error only in its message. Only failure reads that.
var (
	errorPrefix     = regexp.MustCompile(`^template: [^:]*:(\d+):(?:(\d+):)? (?:executing "[^"]*" )?`)
	missingEntry    = regexp.MustCompile(`map has no entry for key "(.*)"$`)
	removedFunction = regexp.MustCompile(`^function "(env|expandenv|getHostByName)" not defined`)
	probeCall       = regexp.MustCompile(`\(` + passName + ` \d+ (\(.*?\)|[^()]*)\)| \| ` + passName + ` \d+`)
)

// failure turns the position in one of text/template's errors into an action, and finds the absent parameter
// behind it among that action's reads.
func (t *Text) failure(err error, reads []Read) *Error {
	key, absent := "", missingEntry.FindStringSubmatch(err.Error())
	for _, read := range reads {
		// A default does not help where the lookup itself fails.
		if !read.Found && (absent == nil && !read.Guarded || absent != nil && strings.Contains("."+read.Key+".", "."+absent[1]+".")) {
			key = read.Key
			break
		}
	}
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	if prefix == nil {
		return &Error{Key: key, Err: err}
	}
	line, _ := strconv.Atoi(prefix[1])
	lines := strings.SplitAfter(t.source, "\n")
	line = min(max(line, 1), len(lines))
	column, noColumn := strconv.Atoi(prefix[2])
	if noColumn != nil || column > len(lines[line-1]) {
		column = len(lines[line-1])
	}
	before := strings.Join(lines[:line-1], "") + lines[line-1][:column]
	message := probeCall.ReplaceAllString(fmt.Sprintf("%.1000s", err.Error()[len(prefix[0]):]), "$1")
	if removedFunction.MatchString(message) {
		message += ": Argo CD lets no template read the environment or the network"
	}
	return &Error{Action: max(strings.Count(before, "{{")-1, 0), Key: key, Err: errors.New(message)}
}

// outputWriter is the engine as a template's writer.
type outputWriter Engine

func (o *outputWriter) Write(text []byte) (int, error) {
	e := (*Engine)(o)
	start := len(e.out)
	if start+len(text) > maxOutputBytes {
		return 0, e.refuse(errOutput)
	}
	e.out = append(e.out, text...)
	if e.printed {
		e.printed = false
		for i := e.firstRead; i < len(e.reads); i++ {
			read := &e.reads[i]
			read.Printed, read.Start, read.End = true, start, len(e.out)
			// The default may be absent too.
			read.Guarded = read.Guarded && string(text) != NoValue
		}
	}
	return len(text), nil
}
