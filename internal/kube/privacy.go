package kube

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/layer"
)

// privacy says whether the values under a node may be printed. It errs towards hiding:
// a masked value costs little, and a printed one cannot be taken back.
type privacy uint8

const (
	public         privacy = iota
	inGenerator            // whatever follows a "=" may be a literal, even in the wrong list
	inKubeconfig           // its users are private
	inPatch                // its value goes into a Secret
	inSecret               // all but its identity is private
	secretMetadata         // its annotations may hold a copy of it
	private
)

// of is the privacy of a mapping's entries. It also knows a Secret that is too broken to be identified.
func (p privacy) of(mapping *document.Node, c *context) privacy {
	if p == private {
		return p
	}
	kind := mapping.Get("kind").Text()
	if kind == "" && c.list != nil {
		kind = c.list.Kind
	}
	for key, value := range mapping.Pairs() {
		// A template's branches, or a repeated key, may give several kinds.
		if strings.EqualFold(key.Value, "kind") && (value.Templated || strings.EqualFold(value.Value, "Secret")) {
			return inSecret
		}
	}
	path := mapping.Get("path").Text()
	switch {
	case strings.Contains(kind, "Secret") && !strings.HasSuffix(kind, "Store") && (c.list != nil || !strings.HasSuffix(kind, "List")):
		return inSecret
	case kind == "" && c.object == nil && c.path == nil && mapping.Get("data") != nil:
		return inSecret
	case mapping.Get("users") != nil && (kind == "Config" || mapping.Get("clusters") != nil):
		return inKubeconfig
	case mapping.Get("op") != nil && (strings.HasPrefix(path, "/data") || strings.HasPrefix(path, "/stringData") || MayBeCredential(path)):
		return inPatch
	}
	return p
}

func (p privacy) under(key string, inObject bool) privacy {
	lower := strings.ToLower(key)
	switch {
	case p == inSecret && key == "metadata":
		return secretMetadata
	case p == inSecret:
		return privateUnless(lower, "apiversion kind type immutable name namespace")
	case p == secretMetadata:
		return privateUnless(key, "name namespace labels uid resourceVersion creationTimestamp")
	case p == inPatch:
		return privateUnless(key, "op path")
	case p == inKubeconfig && key != "users":
		return public
	case lower == "secretgenerator":
		return max(p, inGenerator)
	case p == inKubeconfig, lower == "stringdata", lower == "secrets", lower == "credentials", lower == "auths":
		return private
	case !inObject && strings.Contains(lower, "secret") && MayBeCredential(key):
		// In a chart's values it holds the secret. In an object, as in a volume, it refers to one.
		return private
	}
	return p
}

func privateUnless(key, publicKeys string) privacy {
	for name := range strings.FieldsSeq(publicKeys) {
		if name == key {
			return public
		}
	}
	return private
}

// hides reports whether a field with this privacy may not be printed.
func (p privacy) hides(f *Field) bool {
	value := f.Node.Value
	// The settings say what a custom field holds, and only PEM shows whether it is public.
	unknownBytes := f.Expect.Decoder == layer.CustomResource && f.Expect.Content != layer.OptionalPEM
	switch {
	case p == private, p == inGenerator && strings.Contains(value, "="), f.Place == SecretEntry, f.Expect.Decoder == layer.Docker, unknownBytes:
		return true
	case IsSwitch(value):
		return false
	case f.Place == EnvValue || f.Place == ConfigEntry:
		if looksGenerated(value) {
			return true
		}
	}
	// A short value under "key" names a label or an entry.
	return MayBeCredential(f.Name) || len(value) >= 32 && strings.HasSuffix(strings.ToLower(f.Name), "key")
}

// IsEntryName reports whether a key can be that of a Secret's entry or of an annotation.
// Any other may be a part of a value that a typing error turned into a key.
func IsEntryName(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return needsQuotes(r) && r != '.' && r != '/' })
}
