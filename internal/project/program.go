package project

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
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

// OwnCodeNotRun is in [Stack.NotChecked] of a project whose own code was not run.
const OwnCodeNotRun = "the project's own code; this is the built-in program with the project's settings, and the keys under fromCode"

// A GoProgram is what Pulumi's Go language host would run for a project.
type GoProgram struct {
	// Dir is the absolute path of the main package. It is empty if there is none.
	Dir string
	// Binary is the executable of runtime.options.binary, which is run in place of a build.
	Binary string
	// Own is set if the program is other than platform.Program.
	Own bool
}

// FindGoProgram returns nothing for a project that is in another language, has no code, or cannot be read.
func FindGoProgram(dir string) (program GoProgram) {
	dir, _ = filepath.Abs(dir) // Open reports a folder that cannot be found.
	p, err := Open(dir)
	if err != nil || p.parsed.Runtime.Name() != "go" {
		return program
	}
	if sources := p.goSources(); len(sources) > 0 {
		program.Dir = filepath.Dir(sources[0])
	}
	program.Own, program.Binary = p.hasOwnCode(), p.goBinary()
	if program.Binary == "" || filepath.IsAbs(program.Binary) {
		return program
	}
	// A bare name that is not in the project's folder is one on PATH.
	file := filepath.Join(dir, program.Binary)
	if _, err := os.Stat(file); err != nil && !strings.Contains(program.Binary, "/") {
		found, _ := exec.LookPath(program.Binary) // Running the file reports that it is missing.
		file = cmp.Or(found, file)
	}
	program.Binary = file
	return program
}

// HasOtherCode reports whether the project has code of its own that is not in Go.
func (p *Project) HasOtherCode() bool { return p.parsed.Runtime.Name() != "go" && p.hasOwnCode() }

func (p *Project) goBinary() string {
	binary, _ := p.parsed.Runtime.Options()["binary"].(string)
	return binary
}

// goSources returns the files of the main package. As for Pulumi, main may name one of them.
func (p *Project) goSources() (files []string) {
	dir := p.parsed.Main
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(p.File), dir)
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	entries, _ := os.ReadDir(dir) // With no folder there is no code.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// findOwnCode reports whether the project's program is other than platform.Program, which is all that is run offline.
func (p *Project) findOwnCode() bool {
	if program, _ := p.program(); program != nil { // Its error is that of loading a stack.
		return program.hasOwnResources()
	}
	if p.parsed.Runtime.Name() != "go" {
		return true
	}
	// What cannot be read counts as the project's own.
	sources := p.goSources()
	return len(sources) == 0 && p.goBinary() != "" || slices.ContainsFunc(sources, func(name string) bool {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		return err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Name.String() == "_" }) ||
			slices.ContainsFunc(file.Decls, func(d ast.Decl) bool { return !isBuiltIn(file, d) })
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
