package sandbox

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// What a sandbox's folder holds, besides the supervisor's files.
const (
	// binFolder has a link to each program, and leads PATH.
	binFolder = "bin"
	// shellFolder has the pulumi of a user's shell, where it comes before binFolder.
	shellFolder = "shell"
	// selfFile is the copy of the executable that started the sandbox.
	selfFile = "executable"
	// setupFile is what a later process must know of how it was started.
	setupFile = "setup.json"
	// chartsFolder has the charts that stacks install.
	chartsFolder = "charts"
	homeFolder   = "home"
	// stateFolder is Pulumi's backend.
	stateFolder = "state"
	// processesFolder records what must be killed.
	processesFolder = "processes"
	// stacksFolder has the working copies of settings.
	stacksFolder = "stacks"
	// repositoryFolder is the Git repository of the stacks that name none.
	repositoryFolder = "repository"
	// tmpLink leads to a folder with a short path, as sockets need.
	tmpLink = "tmp"
)

// DirFor returns the folder of the sandbox that belongs to a Pulumi project. It is outside the project.
func DirFor(projectDir string) (string, error) {
	sum := sha256.Sum256([]byte(origin.Real(projectDir)))
	return tools.UserDir("sandboxes", fmt.Sprintf("%x", sum[:5]))
}

// createFolders makes a sandbox's folder, and returns its temporary folder.
func createFolders(dir supervisor.Dir) (tmp string, err error) {
	for _, path := range []string{dir.Path(binFolder), dir.Path(homeFolder), dir.Path(stateFolder), dir.Path(stacksFolder), filepath.Dir(dir.Log("any"))} {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return "", err
		}
	}
	if tmp, err = os.MkdirTemp("", "gb"); err != nil {
		return "", err
	}
	return tmp, os.Symlink(tmp, dir.Path(tmpLink))
}

func removeFolders(dir supervisor.Dir) error {
	tmp, _ := os.Readlink(dir.Path(tmpLink)) // Empty if there is none, and RemoveAll ignores that.
	return errors.Join(os.RemoveAll(tmp), os.RemoveAll(string(dir)))
}

// keepExecutable copies an executable into the sandbox's folder, unless it is there, and returns the copy's path.
func keepExecutable(dir supervisor.Dir, executable string) (string, error) {
	original, err := os.Stat(executable)
	if err != nil {
		return "", err
	}
	file := dir.Path(selfFile)
	if kept, err := os.Stat(file); err == nil && kept.Size() == original.Size() && kept.ModTime().Equal(original.ModTime()) {
		return file, nil
	}
	content, err := os.ReadFile(executable)
	if err != nil {
		return "", err
	}
	return file, errors.Join(writeExecutable(file, content), os.Chtimes(file, original.ModTime(), original.ModTime()))
}

// link puts programs on the sandbox's PATH. One that is there is replaced without a gap.
func link(dir supervisor.Dir, programs map[string]string) error {
	for name, target := range programs {
		fresh := dir.Path(binFolder, "."+rand.Text())
		if err := errors.Join(os.Symlink(target, fresh), os.Rename(fresh, dir.Path(binFolder, name))); err != nil {
			return err
		}
	}
	return nil
}
