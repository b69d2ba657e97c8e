package templates

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// The functions that parsing adds calls of.
const (
	printable = "_printable"
	noteAPI   = "_noteAPI"
)

// parsed is the templates that one text defines, itself among them. Running them does not change them.
type parsed []*parse.Tree

func (m *executor) parse(name, text string) (trees parsed, err error) {
	set, err := m.base.Clone()
	if err != nil {
		return nil, err
	}
	if _, err := set.New(name).Parse(text); err != nil {
		return nil, err
	}
	for _, t := range set.Templates() {
		if t.Tree == nil {
			continue
		}
		var i instrumenter
		if i.list(t.Root, 0); i.tooDeep {
			return nil, errNesting
		}
		trees = append(trees, t.Tree)
	}
	return trees, nil
}

// An instrumenter changes a template so that nothing in it can run without being counted.
type instrumenter struct{ tooDeep bool }

// tick writes nothing, and the writer counts it.
var tick = &parse.TextNode{NodeType: parse.NodeText}

func (i *instrumenter) list(list *parse.ListNode, depth int) {
	if i.tooDeep = i.tooDeep || depth > maxNesting; list == nil || i.tooDeep {
		return
	}
	nodes := []parse.Node{tick}
	for n, node := range list.Nodes {
		switch typed := node.(type) {
		case *parse.ActionNode:
			if i.pipe(typed.Pipe, depth); len(typed.Pipe.Decl) == 0 && !endsInText(typed.Pipe) {
				typed.Pipe.Cmds = append(typed.Pipe.Cmds, call(typed.Pos, printable))
			}
		case *parse.IfNode:
			i.branch(&typed.BranchNode, depth)
		case *parse.WithNode:
			i.branch(&typed.BranchNode, depth)
		case *parse.RangeNode:
			i.branch(&typed.BranchNode, depth)
		case *parse.TemplateNode:
			i.pipe(typed.Pipe, depth)
			node = asInclude(typed)
		}
		if nodes = append(nodes, node); n%4 == 3 {
			nodes = append(nodes, tick)
		}
	}
	list.Nodes = nodes
}

func (i *instrumenter) branch(b *parse.BranchNode, depth int) {
	i.pipe(b.Pipe, depth)
	i.list(b.List, depth+1)
	i.list(b.ElseList, depth+1)
}

func (i *instrumenter) pipe(pipe *parse.PipeNode, depth int) {
	if i.tooDeep = i.tooDeep || depth > maxNesting; pipe == nil || i.tooDeep {
		return
	}
	var commands []*parse.CommandNode
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			if chain, ok := argument.(*parse.ChainNode); ok {
				argument = chain.Node
			}
			if inner, ok := argument.(*parse.PipeNode); ok {
				i.pipe(inner, depth+1)
			}
		}
		switch through := argumentHook(command); {
		case through == "":
		case len(command.Args) > 1:
			command.Args[1] = pipeOf(call(command.Pos, through, command.Args[1]))
		case len(commands) > 0:
			commands = append(commands, call(command.Pos, through))
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
}

// argumentHook returns the function, if any, that must see a command's first argument.
func argumentHook(command *parse.CommandNode) string {
	var fields []string
	switch head := command.Args[0].(type) {
	case *parse.IdentifierNode:
		// Given two maps, these fail with a message that prints one.
		if (head.Ident == "eq" || head.Ident == "ne") && !slices.ContainsFunc(command.Args[1:min(3, len(command.Args))], isLiteral) {
			return printable
		}
	case *parse.FieldNode:
		fields = head.Ident
	case *parse.VariableNode:
		fields = head.Ident
	case *parse.ChainNode:
		fields = head.Field
	}
	if len(fields) > 0 && fields[len(fields)-1] == "Has" {
		return noteAPI
	}
	return ""
}

func isLiteral(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil}, node.Type())
}

// endsInText reports the commonest pipelines that are sure to give a string.
func endsInText(pipe *parse.PipeNode) bool {
	last, ok := pipe.Cmds[len(pipe.Cmds)-1].Args[0].(*parse.IdentifierNode)
	return ok && slices.Contains([]string{"include", "nindent", "indent", "quote", "printf", "trimSuffix", "tpl", "toYaml"}, last.Ident)
}

// asInclude returns {{ template }} as {{ include }}, whose depth is limited.
func asInclude(t *parse.TemplateNode) parse.Node {
	var data parse.Node = &parse.NilNode{NodeType: parse.NodeNil, Pos: t.Pos}
	if t.Pipe != nil {
		data = t.Pipe
	}
	name := &parse.StringNode{NodeType: parse.NodeString, Pos: t.Pos, Quoted: strconv.Quote(t.Name), Text: t.Name}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: t.Pos, Pipe: pipeOf(call(t.Pos, "include", name, data))}
}

func call(at parse.Pos, function string, arguments ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, arguments...)}
}

func pipeOf(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}
