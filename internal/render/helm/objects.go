package helm

import (
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm/templates"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A parsedObject is one object, with no place, and what it names.
type parsedObject struct {
	model.Contents
	isTest bool
}

type document struct {
	objects []*parsedObject
	err     error
}

// contents reads the objects in what the templates gave.
func (r Release) contents(files []templates.File) (model.Contents, *Error) {
	var objects []model.Object
	parsed := map[unique.Handle[string]]*parsedObject{}
	for _, file := range files {
		if strings.HasSuffix(file.Name, "NOTES.txt") {
			continue
		}
		for _, d := range r.Chart.documentsOf(file) {
			if d.err != nil {
				return model.Contents{}, failure(r.Chart.places[file.Source], "what %s gives is not a manifest: %s", file.Name, yamldoc.Fault(d.err))
			}
			for _, p := range d.objects {
				if object := p.Objects[0]; (!p.isTest || !r.SkipTests) && (!object.Hook || !r.SkipHooks) {
					object.Origin, object.Template = cmp.Or(r.Chart.places[file.Source], r.Place), file.Name
					objects, parsed[object.JSON] = append(objects, object), p
				}
			}
		}
	}
	if r.PostRender != nil {
		var err error
		if objects, err = r.PostRender(objects); err != nil {
			return model.Contents{}, failure(origin.Place{}, "the post-renderer of the chart %s fails: %v", r.Chart.Name(), err)
		}
	}
	var all model.Unit
	for i, object := range objects {
		objects[i].Origin = cmp.Or(object.Origin, r.Place)
		p := parsed[object.JSON]
		if p == nil {
			var fields map[string]any
			_ = json.Unmarshal([]byte(object.JSON.Value()), &fields) // It was written from such a map.
			p = newParsedObject(fields)
		}
		named := p.Contents
		named.Objects = nil
		all.Add(named, origin.Place{})
	}
	// They are kept, so they should have no room to spare.
	all.Objects, all.Accounts = slices.Clone(objects), slices.Clone(all.Accounts)
	return all.Contents, nil
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// documentsOf parses only the documents that no release has given before, which are few: reading YAML takes longer than
// running the templates.
func (c *Chart) documentsOf(file templates.File) (documents []document) {
	if !strings.HasPrefix(file.Source.Name, "templates/") {
		return memo.Get(&c.documents, file.Source, func() (documents []document) {
			for _, text := range split(string(file.Source.Data)) {
				documents = append(documents, parseDocument(text))
			}
			return documents
		})
	}
	for _, text := range split(file.Text) {
		key := [2]uint64{maphash.String(seeds[0], text), maphash.String(seeds[1], text)}
		documents = append(documents, memo.Get(&c.documents, key, func() document { return parseDocument(text) }))
	}
	return documents
}

// split cuts a stream where Helm does: at any line that starts with three dashes.
func split(stream string) (texts []string) {
	for stream = strings.TrimPrefix(strings.TrimLeftFunc(stream, unicode.IsSpace), "---"); stream != ""; {
		text := stream
		if i := strings.Index(stream, "\n---"); i >= 0 {
			text, stream = stream[:i+1], stream[i+len("\n---"):]
		} else {
			stream = ""
		}
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func parseDocument(text string) (d document) {
	if d.err = yamldoc.CheckAliases([]byte(text)); d.err != nil {
		return d
	}
	encoded, err := yaml.YAMLToJSON([]byte(text + "\n")) // Helm ends each so, and a block scalar keeps it.
	var value any
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if d.err = err; err == nil {
		d.err = d.add(value)
	}
	return d
}

// add adds an object, or the items of a list.
func (d *document) add(value any) error {
	fields, isMap := value.(map[string]any)
	if value == nil || isMap && len(fields) == 0 {
		return nil
	}
	kind, _ := fields["kind"].(string)
	if kind == "" {
		return errors.New("a document has no kind")
	}
	items, hasItems := fields["items"]
	if list, isList := items.([]any); hasItems && strings.HasSuffix(kind, "List") && (isList || items == nil) {
		for _, item := range list {
			if err := d.add(item); err != nil {
				return err
			}
		}
		return nil
	}
	d.objects = append(d.objects, newParsedObject(fields))
	return nil
}

func newParsedObject(fields map[string]any) *parsedObject {
	p := &parsedObject{}
	p.AddObject(fields, origin.Place{})
	events, _, _ := unstructured.NestedString(fields, "metadata", "annotations", "helm.sh/hook") // With none it is no hook.
	for event := range strings.FieldsFuncSeq(strings.ToLower(events), func(r rune) bool { return r == ',' || r == ' ' }) {
		p.isTest = p.isTest || strings.HasPrefix(event, "test")
		p.Objects[0].Hook = p.Objects[0].Hook || event != "crd-install"
	}
	return p
}
