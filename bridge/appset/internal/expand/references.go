package expand

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// A reference is a path of keys from the dot or a variable: .a.b, $c.d, or index .a "b".
type reference struct {
	root parse.Node
	path []string
	// key names it from the top of the parameters.
	key string
	// computed says that one more key follows, which is known only when the template runs.
	computed   bool
	guarded    bool
	assignedTo string
	// subject is the root's value in the action under way.
	subject any
}

func (r *reference) extend(keys ...string) *reference {
	r.path = slices.Concat(r.path, keys)
	if len(keys) > 0 {
		r.key = joinKey(r.key, strings.Join(keys, "."))
	}
	return r
}

func joinKey(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// An actionScope is one action, with what it reads.
type actionScope struct {
	*instrumenter
	action     int
	dot        string
	references []*reference
	// local has the variables that the action itself declares, which no probe before it can see.
	local []string
}

// name is the parameter that the action yields, where it reads only one.
func (s *actionScope) name(otherwise string) string {
	if len(s.references) == 1 && !s.references[0].computed {
		return s.references[0].key
	}
	return otherwise
}

// guardFunctions are the functions that test their arguments or replace an empty one.
var guardFunctions = []string{"default", "coalesce", "empty", "all", "any", "and", "or", "not", "eq", "ne", "has", "mustHas", "hasKey", "kindIs", "typeIs", "ternary"}

// comparisons handle their arguments at a cost, and cannot be replaced as other built-in functions can.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge"}

func (p *instrumenter) analyse(pipe *parse.PipeNode, pos parse.Pos, dot string, guarded bool) *actionScope {
	s := &actionScope{instrumenter: p, action: p.actionAt(pos), dot: dot}
	if pipe != nil {
		s.pipe(pipe, guarded, 0)
	}
	return s
}

func functionOf(command *parse.CommandNode) string {
	if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return name.Ident
	}
	return ""
}

func (s *actionScope) pipe(pipe *parse.PipeNode, guarded bool, depth int) {
	if depth > maxDepth {
		s.err = errDepth
		return
	}
	lastGuard := -1
	for i, command := range pipe.Cmds {
		if slices.Contains(guardFunctions, functionOf(command)) {
			lastGuard = i
		}
	}
	var commands []*parse.CommandNode
	for i, command := range pipe.Cmds {
		s.nodes += len(command.Args)
		if onPiped := s.command(command, i > 0, guarded || i <= lastGuard, depth); onPiped != nil {
			commands = append(commands, s.call(passName, onPiped))
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
	for _, variable := range pipe.Decl {
		if !pipe.IsAssign {
			s.local = append(s.local, variable.Ident[0])
		}
	}
}

// command notes what a command reads, and returns the hook, if any, for the value that is piped into it.
func (s *actionScope) command(command *parse.CommandNode, piped, guarded bool, depth int) func([]any) error {
	if r := s.lookup(command, command.Args); r != nil && !piped {
		s.add(r, guarded)
		return nil
	}
	function, last := functionOf(command), len(command.Args)-1
	if function == "index" || function == "get" {
		written := command.Args
		if !piped {
			written = written[:last]
		}
		if r := s.lookup(command, written); r != nil {
			hook := s.computedKey(r, guarded)
			if piped {
				return hook
			}
			s.argument(command.Args[last], false, depth)
			s.hookArgument(command, last, hook)
			return nil
		}
	}
	weigh := func(values []any) error { return s.engine.Weigh(values[0]) }
	costly := slices.Contains(comparisons, function)
	for i, argument := range command.Args {
		s.argument(argument, guarded, depth)
		if costly && i > 0 || function == "index" && i > 1 {
			s.hookArgument(command, i, weigh)
		}
	}
	if piped && (costly || function == "index") {
		return weigh
	}
	return nil
}

// hookArgument passes an argument through a hook, unless it is a constant.
func (s *actionScope) hookArgument(command *parse.CommandNode, i int, hook func([]any) error) {
	switch command.Args[i].Type() {
	case parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil:
	default:
		command.Args[i] = pipeline(s.call(passName, hook, command.Args[i]))
	}
}

func (s *actionScope) computedKey(r *reference, guarded bool) func([]any) error {
	r.computed = true
	s.add(r, guarded)
	return func(values []any) error {
		if key, ok := values[0].(string); ok {
			s.engine.record(r, s.action, joinKey(r.key, key), append(slices.Clip(r.path), key))
		}
		return s.engine.Weigh(values[0])
	}
}

func (s *actionScope) argument(node parse.Node, guarded bool, depth int) {
	if r := s.reference(node); r != nil {
		s.add(r, guarded)
		return
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		s.pipe(node, guarded, depth+1)
	case *parse.ChainNode:
		s.argument(node.Node, guarded, depth)
	case *parse.StringNode:
		s.nodes += len(node.Text) / Step
	}
}

func (s *actionScope) add(r *reference, guarded bool) {
	r.guarded = guarded
	s.nodes += len(r.key) / templatefunc.Item
	s.references = append(s.references, r)
	if variable, ok := r.root.(*parse.VariableNode); ok && guarded && len(r.path) == 0 {
		s.tested[variable.Ident[0]] = true
	}
}

// reference returns nil for a node that is more than a path of constant keys.
func (s *actionScope) reference(node parse.Node) *reference {
	switch node := node.(type) {
	case *parse.DotNode:
		return &reference{root: node, key: s.dot}
	case *parse.FieldNode:
		return (&reference{root: &parse.DotNode{NodeType: parse.NodeDot}, key: s.dot}).extend(node.Ident...)
	case *parse.VariableNode:
		if name := node.Ident[0]; !slices.Contains(s.local, name) {
			root := &parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}
			return (&reference{root: root, key: s.names[name]}).extend(node.Ident[1:]...)
		}
	case *parse.ChainNode:
		if r := s.reference(node.Node); r != nil {
			return r.extend(node.Field...)
		}
	case *parse.PipeNode:
		if len(node.Cmds) == 1 && len(node.Decl) == 0 {
			return s.lookup(node.Cmds[0], node.Cmds[0].Args)
		}
	}
	return nil
}

// lookup is reference for the leading words of a command.
func (s *actionScope) lookup(command *parse.CommandNode, words []parse.Node) *reference {
	function := functionOf(command)
	if len(words) == 1 {
		return s.reference(words[0])
	}
	if len(words) == 0 || function != "index" && function != "get" {
		return nil
	}
	var keys []string
	for _, word := range words[2:] {
		key, ok := word.(*parse.StringNode)
		if !ok {
			return nil
		}
		keys = append(keys, key.Text)
	}
	if r := s.reference(words[1]); r != nil {
		return r.extend(keys...)
	}
	return nil
}
