package project

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	pulumiPackage   = "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	platformPackage = "github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

// findOwnCode reports whether the project's program is other than platform.Program, which is all that is run offline.
func (p *Project) findOwnCode() bool {
	if program, _ := p.program(); program != nil { // Its error is that of loading a stack.
		return program.hasOwnResources()
	}
	if p.parsed.Runtime.Name() != "go" {
		return true
	}
	dir := filepath.Join(filepath.Dir(p.File), p.parsed.Main)
	entries, _ := os.ReadDir(dir) // With no folder there is no code.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return false
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		// What cannot be read counts as the project's own.
		return err != nil || slices.ContainsFunc(file.Decls, func(d ast.Decl) bool { return !isBuiltIn(file, d) })
	})
}

// isBuiltIn reports whether a declaration runs nothing, or is func main() { pulumi.Run(platform.Program) }.
func isBuiltIn(file *ast.File, declaration ast.Decl) bool {
	if general, ok := declaration.(*ast.GenDecl); ok {
		return general.Tok != token.VAR
	}
	main, ok := declaration.(*ast.FuncDecl)
	if !ok || main.Name.Name != "main" || main.Body == nil || len(main.Body.List) != 1 {
		return false
	}
	statement, ok := main.Body.List[0].(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ast.CallExpr)
	return ok && len(call.Args) == 1 && refersTo(file, call.Fun, pulumiPackage, "Run") && refersTo(file, call.Args[0], platformPackage, "Program")
}

// refersTo reports whether an expression is a package's member, under whichever name the file imports the package.
func refersTo(file *ast.File, expression ast.Expr, importPath, member string) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		name := cmp.Or(spec.Name, ast.NewIdent(path.Base(importPath)))
		return spec.Path.Value == strconv.Quote(importPath) && types.ExprString(expression) == name.Name+"."+member
	})
}
