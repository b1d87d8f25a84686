package kube

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// privacy says whether the values under a node may be printed. It errs towards hiding:
// a masked value costs little, and a printed one cannot be taken back.
type privacy uint8

const (
	public         privacy = iota
	inGenerator            // whatever follows a "=" may be a literal, even in the wrong list
	inKubeconfig           // its users are private
	inSecret               // all but its identity is private
	secretMetadata         // its annotations may hold a copy of it
	private
)

// of is the privacy of a mapping's entries.
func (p privacy) of(mapping *document.Node, list *Object) privacy {
	if p == private {
		return p
	}
	kind := mapping.Get("kind").Text()
	if kind == "" && list != nil {
		kind = strings.TrimSuffix(list.Kind, "List")
	}
	for key, value := range mapping.Pairs() {
		// A template's branches, or a repeated key, may give several kinds.
		if key.Value == "kind" && (value.Templated || value.Value == "Secret") {
			return inSecret
		}
	}
	switch {
	case strings.HasSuffix(strings.ToLower(kind), "secret"):
		return inSecret
	case mapping.Get("users") != nil && (kind == "Config" || mapping.Get("clusters") != nil):
		return inKubeconfig
	}
	return p
}

func (p privacy) under(key string) privacy {
	switch p {
	case inSecret:
		switch key {
		case "metadata":
			return secretMetadata
		case "apiVersion", "kind", "type", "immutable", "name", "namespace":
			return public
		}
		return private
	case secretMetadata:
		if key == "annotations" {
			return private
		}
		return public
	case inKubeconfig:
		if key == "users" {
			return private
		}
		return public
	}
	switch strings.ToLower(key) {
	case "stringdata", "secrets", "credentials", "auths":
		return private
	case "secretgenerator":
		return max(p, inGenerator)
	}
	return p
}

// credentialWords end the names of values that are hidden wherever they stand.
var credentialWords = [...]string{
	"password", "passwd", "pass", "pwd", "bindpw", "passphrase", "token", "secret", "credential", "credentials", "auth", "authorization",
	"apikey", "accesskey", "secretkey", "privatekey", "keydata", "dockerconfigjson",
}

// NamesCredential reports whether a name such as DB_PASSWORD or apiToken is that of a credential.
func NamesCredential(name string) bool {
	return slices.ContainsFunc(credentialWords[:], func(word string) bool {
		at := len(name)
		for i := len(word) - 1; i >= 0; i-- {
			if at = text.SkipBack(name, at, "_-.") - 1; at < 0 || name[at]|0x20 != word[i] {
				return false
			}
		}
		return true
	})
}

// namesCredential leaves out switches such as "oauth: true". It takes "key" only with a long value,
// since a short one names a label or an entry.
func namesCredential(name string, value *document.Node) bool {
	return NamesCredential(name) && value.Type != document.Boolean || len(value.Value) >= 32 && strings.HasSuffix(strings.ToLower(name), "key")
}
