package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubeyaml "sigs.k8s.io/yaml"
)

// A Document is one YAML document, or one JSON value, of a file.
type Document struct {
	Text string
	// Line is where Text begins in the file.
	Line   int
	isJSON bool
}

// A file that was joined from several has a byte order mark where each began.
var lineEnds = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// Text decodes a file: UTF-8, or UTF-16 with a byte order mark, and any line ends.
func Text(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content) // It replaces what it cannot decode.
	return lineEnds.Replace(string(decoded))
}

// Split parts a file without parsing YAML, so that one broken document hides no other.
func Split(text string) []Document {
	if documents, ok := splitJSON(text); ok {
		return documents
	}
	var documents []Document
	start, first, offset, number := 0, 1, 0, 1
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "---"); ok && offset > start && (rest == "" || strings.ContainsAny(rest[:1], " \t\n#")) {
			documents = append(documents, Document{Text: text[start:offset], Line: first})
			start, first = offset, number
		}
		offset += len(line)
		number++
	}
	return append(documents, Document{Text: text[start:], Line: first})
}

func splitJSON(text string) (documents []Document, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	line, counted := 1, 0
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		start := int(decoder.InputOffset()) - len(value)
		line += strings.Count(text[counted:start], "\n")
		counted = start
		documents = append(documents, Document{Text: string(value), Line: line, isJSON: true})
	}
}

// A Fault is something wrong at a line of a file.
type Fault struct {
	Line    int
	Message string
}

func (f *Fault) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Message) }

// JSON has escapes that YAML lacks. The lines are all that is wanted of it as YAML.
var jsonEscape = regexp.MustCompile(`\\(u[dD]...|.)`)

// Parse returns the document as JSON's maps, lists and scalars, with numbers as [json.Number].
func (d Document) Parse() (any, Location, *Fault) {
	outline := d.Text
	if d.isJSON {
		outline = jsonEscape.ReplaceAllStringFunc(strings.ReplaceAll(outline, "\t", " "), func(escape string) string {
			if len(escape) > 2 || escape == `\/` {
				return "/"
			}
			return escape
		})
	} else if rest, ok := strings.CutPrefix(d.Text, "---#"); ok {
		outline = "--- #" + rest
	}
	root, fault := new(expandedSize).parse(outline)
	if fault != nil {
		fault.Message += likelyCause(d.Text, fault.Line)
		fault.Line += d.Line - 1
		return nil, Location{}, fault
	}
	location := newLocation(d, root)
	if line := unquotedTemplate(root); line > 0 {
		return nil, location, &Fault{d.Line + line - 1, "YAML reads a value that begins with {{ as a map; put it in quotes"}
	}
	data := []byte(d.Text)
	if !d.isJSON {
		var err error
		if data, err = kubeyaml.YAMLToJSON([]byte(outline)); err != nil {
			fault = syntaxFault(err)
			fault.Line += d.Line - 1
			return nil, location, fault
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, location, &Fault{d.Line, err.Error()}
	}
	return value, location, nil
}

// commonMistakes are what an editor or a paste leaves, and the parser's messages do not name.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "replace the no-break space with a space"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "remove the comment, as only # begins one"},
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
}

// likelyCause looks around a line, since the parser often stops just before or after a mistake.
func likelyCause(text string, line int) string {
	lines := strings.Split(text, "\n")
	near := lines[min(max(line-3, 0), len(lines)):min(line+1, len(lines))]
	for _, mistake := range commonMistakes {
		if slices.ContainsFunc(near, mistake.pattern.MatchString) {
			return "; " + mistake.advice
		}
	}
	return ""
}

var linePrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// syntaxFault reads the line from a YAML parser's message, as their errors have no type that holds it.
func syntaxFault(err error) *Fault {
	prefix := linePrefix.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(prefix[1])
	return &Fault{max(line, 1), "not valid YAML: " + err.Error()[len(prefix[0]):]}
}
