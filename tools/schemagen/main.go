// Command schemagen writes the tables of field names and types into the folder that it is given.
// It is a module of its own, so that hook users build neither it nor kustomize's library.
package main

import (
	"archive/zip"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	kustomize "sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema/openapi"
)

//go:embed sources.txt
var sources string

//go:embed required.txt
var required string

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: schemagen FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

type tables struct{ kubernetes, crds openapi.Table }

func generate(folder string) error {
	var t tables
	for _, source := range rows(sources) {
		if err := t.add(source); err != nil {
			return fmt.Errorf("%s: %w", source[0], err)
		}
	}
	for _, row := range rows(required) {
		if !t.kubernetes.Require(row[0], row[1], row[2] == "required") {
			return fmt.Errorf("required.txt: %s has no field %s", row[0], row[1])
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "kubernetes.txt"), []byte(t.kubernetes.String()), 0o644),
		os.WriteFile(filepath.Join(folder, "crds.txt"), []byte(t.crds.String()), 0o644))
}

// rows are the words of each line that is no comment.
func rows(file string) [][]string {
	var all [][]string
	for line := range strings.Lines(file) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			all = append(all, words)
		}
	}
	return all
}

func (t *tables) add(source []string) error {
	if source[0] != "kustomize" {
		return t.addModule(source[0], source[1])
	}
	// kustomize merges lists by the release that it embeds, whichever the cluster runs.
	swagger, err := json.Marshal(kustomize.Schema())
	if err != nil {
		return err
	}
	return t.kubernetes.AddKubernetes(swagger, true)
}

func (t *tables) addModule(module, pattern string) error {
	log.Println(module)
	archive, err := download(module)
	if err != nil {
		return err
	}
	defer archive.Close()
	names, err := fs.Glob(archive, module+"/"+pattern)
	if err != nil || len(names) == 0 {
		return fmt.Errorf("no file matches %s", pattern)
	}
	for _, name := range names {
		content, err := fs.ReadFile(archive, name)
		if err != nil {
			return err
		}
		if err := t.addFile(name, string(content)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (t *tables) addFile(name, content string) error {
	if strings.HasSuffix(name, "/swagger.json") {
		return t.kubernetes.AddKubernetes([]byte(content), false)
	}
	for _, span := range document.Split(content) {
		if err := t.crds.AddCRD(span.Of(content)); err != nil {
			return err
		}
	}
	return nil
}

// download opens a module's archive. The go command also fails for a module that needs a newer Go to build, but still names its archive.
func download(module string) (*zip.ReadCloser, error) {
	command := exec.Command("go", "mod", "download", "-json", module)
	command.Dir = os.TempDir() // so that go.sum stays as it is
	output, err := command.Output()
	var result struct{ Zip, Error string }
	if json.Unmarshal(output, &result) != nil || result.Zip == "" {
		return nil, fmt.Errorf("%s: %w", result.Error, err)
	}
	return zip.OpenReader(result.Zip)
}
