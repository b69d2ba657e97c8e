package compat

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/gitopsbridge/pulumi-gitops-bridge/"

func TestTheGoAPIOnlyGrows(t *testing.T) {
	// The compiler's export data is in the build cache, and spares the SDKs a second type check. It is that of this
	// test's own kind of build: without the same -race, everything would be compiled again.
	build, _ := debug.ReadBuildInfo()
	race := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	list := exec.Command("go", "list", "-export", fmt.Sprint("-race=", race), "-f", "{{.ImportPath}} {{.Export}}", module+"bridge/...", module+"components/...")
	list.Stderr = t.Output()
	listed, err := list.Output()
	require.NoError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		if path, file, _ := strings.Cut(strings.TrimSpace(line), " "); file != "" && !strings.Contains(path, "/internal/") {
			exports[path] = file
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	now := newAPI()
	for path := range exports {
		p, err := packages.Import(path)
		require.NoError(t, err)
		now.addPackage(p)
	}

	refuse(t, baseline(t, "api.txt", now.facts).without(now.facts))
}

// An api is what importers can rely on.
type api struct {
	facts facts
	seen  map[*types.Named]bool
}

func newAPI() api { return api{facts{}, map[*types.Named]bool{}} }

func (a api) addf(format string, args ...any) { a.facts[fmt.Sprintf(format, args...)] = true }

func qualifier(p *types.Package) string {
	return strings.TrimPrefix(strings.TrimPrefix(p.Path(), module), "github.com/pulumi/")
}

func (a api) addPackage(p *types.Package) {
	for _, name := range slices.DeleteFunc(p.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
		object := p.Scope().Lookup(name)
		name, shape := qualifier(p)+"."+name, a.describe(object.Type())
		switch object := object.(type) {
		case *types.Const:
			a.addf("%s const %s = %s", name, shape, object.Val().ExactString())
		case *types.Var:
			a.addf("%s var %s", name, shape)
		case *types.Func:
			a.addf("%s %s", name, shape)
		case *types.TypeName:
			if object.IsAlias() {
				a.addf("%s = %s", name, shape)
			}
		}
	}
}

// describe writes a type without the names of parameters. It adds each type of ours that it meets, as a
// caller can use the fields and methods of one that it cannot name.
func (a api) describe(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		a.addType(t.Origin())
		for argument := range t.TypeArgs().Types() {
			a.describe(argument)
		}
	case *types.Signature:
		list := func(tuple *types.Tuple) (shapes []string) {
			for v := range tuple.Variables() {
				shapes = append(shapes, a.describe(v.Type()))
			}
			return shapes
		}
		parameters := list(t.Params())
		if last := len(parameters) - 1; t.Variadic() {
			parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
		}
		return fmt.Sprintf("func%s(%s) (%s)", a.constraints(t.TypeParams()), strings.Join(parameters, ", "), strings.Join(list(t.Results()), ", "))
	case *types.Map:
		a.describe(t.Key())
		a.describe(t.Elem())
	case interface{ Elem() types.Type }:
		a.describe(t.Elem())
	}
	return types.TypeString(types.Unalias(t), qualifier)
}

func (a api) constraints(parameters *types.TypeParamList) (text string) {
	for p := range parameters.TypeParams() {
		text += "[" + a.describe(p.Constraint()) + "]"
	}
	return text
}

func (a api) addType(t *types.Named) {
	if p := t.Obj().Pkg(); p == nil || !strings.HasPrefix(p.Path(), module) || a.seen[t] {
		return
	}
	a.seen[t] = true
	name := qualifier(t.Obj().Pkg()) + "." + t.Obj().Name() + a.constraints(t.TypeParams())
	if fields, ok := t.Underlying().(*types.Struct); ok {
		a.addf("%s struct", name)
		for i := range fields.NumFields() {
			switch field := fields.Field(i); {
			case field.Embedded():
				a.addf("%s embeds %s", name, a.describe(field.Type()))
			case field.Exported():
				a.addf("%s.%s field %s", name, field.Name(), a.describe(field.Type()))
				for _, encoding := range []string{"json", "pulumi"} {
					if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get(encoding), ","); key != "" {
						a.addf("%s.%s %s %s", name, field.Name(), encoding, key)
					}
				}
			}
		}
	} else {
		// An interface is one fact, since a new method breaks those who implement it.
		a.addf("%s type %s", name, a.describe(t.Underlying()))
	}
	for method := range t.Methods() {
		if !method.Exported() {
			continue
		}
		a.addf("%s.%s method %s", name, method.Name(), a.describe(method.Type()))
		if _, pointer := method.Signature().Recv().Type().(*types.Pointer); !pointer {
			a.addf("%s.%s has a value receiver", name, method.Name())
		}
	}
}

func TestWhatBreaksTheGoAPI(t *testing.T) {
	factsOf := func(t *testing.T, source string) facts {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package p; "+source, 0)
		require.NoError(t, err)
		p, err := new(types.Config).Check(module+"p", files, []*ast.File{file}, nil)
		require.NoError(t, err)
		a := newAPI()
		a.addPackage(p)
		return a.facts
	}
	for name, c := range map[string]struct {
		before, after string
		breaks        bool
	}{
		"a new function":            {"func A() {}", "func A() {}; func B() {}", false},
		"a new field":               {"type T struct{ A int }", "type T struct{ B, A, c int }", false},
		"a renamed parameter":       {"func A(a int) {}", "func A(b int) {}", false},
		"a method for values too":   {"type T int; func (*T) M() {}", "type T int; func (T) M() {}", false},
		"a method for pointers":     {"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
		"a lost function":           {"func A() {}", "func a() {}", true},
		"a slice for a variadic":    {"func A(...int) {}", "func A([]int) {}", true},
		"another value":             {"const A = 1", "const A = 2", true},
		"another tag":               {"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		"a wider interface":         {"type I interface{ A() }", "type I interface{ A(); B() }", true},
		"a narrower constraint":     {"func A[T any](T) {}", "func A[T comparable](T) {}", true},
		"a field of a hidden type":  {"type t struct{ A int }; var V []*t", "type t struct{}; var V []*t", true},
		"a field that was embedded": {"type t struct{ A int }; type T struct{ t }", "type t struct{}; type T struct{ t }", true},
	} {
		t.Run(name, func(t *testing.T) {
			lost := factsOf(t, c.before).without(factsOf(t, c.after))
			assert.Equal(t, c.breaks, len(lost) > 0, "%q", lost)
		})
	}
}
