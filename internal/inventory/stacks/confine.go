package stacks

import (
	"fmt"
	"os"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// confine fails if one of the project's files or folders is outside its repository, or in Git's own folder. A pull
// request could otherwise have any file of the machine read as settings, and quoted in a message.
func confine(dir string, paths ...string) error {
	top, _ := origin.WorkTree(origin.Real(dir))
	for _, path := range paths {
		info, absent := os.Lstat(path)
		_, broken := os.Stat(path)
		switch _, inside := origin.Within(top, origin.Real(path)); {
		case absent != nil, broken == nil && inside:
		case info.Mode().Type() == os.ModeSymlink:
			return fmt.Errorf("%s is a symbolic link that does not lead to a file of the repository, and is not followed; put the file in its place", path)
		default:
			return fmt.Errorf("%s is not among the repository's files, and is not read; keep the project's stackConfigDir and main inside its Git work tree", path)
		}
	}
	return nil
}
