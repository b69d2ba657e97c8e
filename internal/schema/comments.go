package schema

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
)

const module = "github.com/gitopsbridge/pulumi-gitops-bridge"

// comments finds the doc comments of this module's types and fields.
type comments struct {
	root   string
	byName map[string]string
	read   map[string]bool
	errs   []error
}

// comment returns, as one line, the comment of a field of t or, with no field, of t itself. A missing one is an error.
func (c *comments) comment(t reflect.Type, field string) string {
	if !c.read[t.PkgPath()] {
		c.read[t.PkgPath()] = true
		c.readPackage(t.PkgPath())
	}
	text := strings.Join(strings.Fields(c.byName[t.PkgPath()+"."+t.Name()+"."+field]), " ")
	if text == "" {
		c.errs = append(c.errs, fmt.Errorf("%s %s: has no comment; write one, since it becomes the documentation", t, field))
	}
	return text
}

func (c *comments) readPackage(path string) {
	names, _ := filepath.Glob(filepath.Join(c.root, strings.TrimPrefix(path, module), "*.go")) // The pattern is well formed.
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			c.errs = append(c.errs, err)
			continue
		}
		for _, declaration := range file.Decls {
			if types, ok := declaration.(*ast.GenDecl); ok && types.Tok == token.TYPE {
				for _, spec := range types.Specs {
					c.readType(path, types.Doc, spec.(*ast.TypeSpec))
				}
			}
		}
	}
}

func (c *comments) readType(path string, doc *ast.CommentGroup, spec *ast.TypeSpec) {
	prefix := path + "." + spec.Name.Name + "."
	c.byName[prefix] = doc.Text()
	if fields, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				c.byName[prefix+name.Name] = field.Doc.Text()
			}
		}
	}
}
