package value

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isYAMLName(name string) bool { return extension(name) == ".yaml" || extension(name) == ".yml" }

func isCertificateName(name string) bool {
	return slices.Contains([]string{".pem", ".crt", ".cer", ".key"}, extension(name))
}

// KustomizationNames are those that kustomize looks for.
var KustomizationNames = [...]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether kustomize reads a file of this base name.
func IsKustomization(name string) bool { return slices.Contains(KustomizationNames[:], name) }

// Selects reports whether a walk takes the file at a path, with the system's separator or with slashes.
func Selects(file string) bool {
	name := filepath.Base(file)
	return isYAMLName(name) || isCertificateName(name) || extension(name) == ".json" || IsKustomization(name) || isKubeconfigName(file)
}

// isKubeconfigName knows the names that kubectl, kubeadm and people give a kubeconfig.
func isKubeconfigName(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	switch extension(name) {
	case ".kubeconfig":
		return true
	case ".conf":
		return slices.Contains([]string{"kubeconfig", "admin", "super-admin", "kubelet", "bootstrap-kubelet", "controller-manager", "scheduler"}, strings.TrimSuffix(name, ".conf"))
	case "":
		return strings.Contains(name, "kubeconfig") || (name == "config" && filepath.Base(filepath.Dir(file)) == ".kube")
	}
	return false
}

// IsValuesName reports whether a file is named as Helm values are.
func IsValuesName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return isYAMLName(name) && (slices.Contains(words, "values") || path.Base(path.Dir(name)) == "values")
}

// IsYAMLFile reports whether the file at a path is YAML by its name.
func IsYAMLFile(file string) bool { return isYAMLName(file) || IsKustomization(filepath.Base(file)) }
