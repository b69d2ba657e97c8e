package project

// Paths returns the path of the project's file in dir, and that of each stack's file by the stack's name.
func Paths(dir string) (project string, stacks map[string]string, err error) {
	f, err := open(dir)
	return f.path, f.stacks, err
}
