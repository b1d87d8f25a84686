package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

var sopsMismatch = &Rule{
	Name:    "sops-mismatch",
	Summary: "A secret that should be encrypted with SOPS but is not, or that is never decrypted",
	Why: "A value added to an encrypted file by hand is committed in plain text, and SOPS then rejects the whole file. A Secret " +
		"that was never encrypted applies cleanly, so nobody notices. Without `decryption`, Flux applies nothing from a " +
		"Kustomization that has an encrypted Secret.",
	Cases: []*Case{plainInEncrypted, neverEncrypted, notDecrypted},
	Silent: "Empty values and placeholders. A file whose `sops` block does not select by key. A Secret with no key named like a " +
		"credential, if the `.sops.yaml` rule matches every YAML file, and one with no value that looks random, if that rule has no `path_regex`.",
	Example:   Example{Bad: sampleEncrypted("glaze-cone-6"), Good: sampleEncrypted(sampleCiphertext)},
	Document:  checkEncryption,
	AsWritten: true,
	Build:     checkDecryption,
}

var (
	plainInEncrypted = &Case{
		Severity: Error, When: "a plain-text value that the file's `sops` block says should be encrypted",
		Headline:    "is plain text in a SOPS-encrypted file",
		Consequence: "SOPS cannot decrypt the file, and the value would stay in git history",
		Remedy:      "remove it, and add it again with sops edit",
	}
	neverEncrypted = &Case{
		Severity: Error, When: "a Secret that `.sops.yaml` covers, and that is not encrypted",
		Headline:    "is not encrypted, though {settings} covers this file",
		Consequence: "the secret would stay in git history as plain text",
		Remedy:      "run sops encrypt --in-place on the file",
	}
	notDecrypted = &Case{
		Severity: Warning, When: "a Flux Kustomization that deploys an encrypted object, and has no `decryption`",
		Headline:    "deploys the encrypted {object} without decrypting it",
		Consequence: "Flux rejects the object, or applies its ciphertext",
		Remedy:      "add spec.decryption",
	}
)

const sampleCiphertext = "ENC[AES256_GCM,data:b2NocmU=,iv:b2NocmU=,tag:b2NocmU=,type:str]"

func sampleEncrypted(token string) string {
	return sampleObject("Secret", "stringData:\n  token: "+token+"\nsops:\n  mac: "+sampleCiphertext+"\n  encrypted_regex: ^stringData$\n")
}

func checkEncryption(p *Pass, d *value.Document) {
	if d.Layer != "" || d.Template != nil || len(d.Fields) == 0 || d.Fields[0].Parent != nil {
		return
	}
	top := d.Fields[0]
	if settings := top.Node.Get("sops"); settings.Get("mac") != nil {
		// One value that is added by hand may be a mapping of many.
		if plain := plainValues(top, settings); len(plain) > 0 && selectsByKey(settings) {
			p.Report(Finding{Case: plainInEncrypted, Field: plain[0]})
		}
	} else if top.IsObject() && top.Object.IsSecret() && !d.IsPatch() && !p.Rendered {
		checkNeverEncrypted(p, top)
	}
}

func checkNeverEncrypted(p *Pass, secret *value.Field) {
	rule, takesAll := p.Deployed.CreationRule()
	if rule == nil {
		return
	}
	plain := slices.DeleteFunc(plainValues(secret, rule), func(f *value.Field) bool {
		if !f.Type.Role.IsEntry() || f.Value.Received() == nil {
			return true
		}
		isHarmless := takesAll && (!names.IsCredential(f.Name) || names.IsSwitch(f.Value.Received().Text))
		// A rule with no pattern only says how to encrypt, and such a repository has its samples in plain text.
		isSample := rule.Get("path_regex").Text() == "" && !names.HasToken(f.Value.Received().Text)
		return isSample || f.Value.Received().AwaitsValue() || strings.Contains(f.Value.Text, "${") || isHarmless
	})
	if len(plain) > 0 {
		at := deploy.At(rule)
		p.Report(Finding{Case: neverEncrypted, Field: plain[0], Words: Words{"settings": at.Path}, Via: []deploy.Place{at}})
	}
}

// selectsByKey is false for a block that selects by comments, and for one that SOPS did not write, since it always records its selector.
func selectsByKey(settings *document.Node) bool {
	selectors := []string{"encrypted_regex", "unencrypted_regex", "encrypted_suffix", "unencrypted_suffix"}
	return slices.ContainsFunc(selectors, func(name string) bool { return settings.Get(name).Text() != "" })
}

// plainValues lists the scalars that some settings of SOPS want encrypted, and that are not.
func plainValues(top *value.Field, settings *document.Node) (plain []*value.Field) {
	isEncrypted := encryptedBy(settings)
	for _, f := range top.Doc.Fields {
		if f.Value == nil || f.Unread || f.Node.Text() == "" || strings.HasPrefix(f.Value.Text, "ENC[") {
			continue
		}
		var keys []string
		for above := f; above != nil; above = above.Parent {
			if above.Key != nil {
				keys = append(keys, above.Key.Text())
			}
		}
		if isEncrypted(keys) {
			plain = append(plain, f)
		}
	}
	return plain
}

// encryptedBy follows SOPS, which looks at every key on the way to a value.
func encryptedBy(settings *document.Node) func(keys []string) bool {
	suffix := func(name string) string { return regexp.QuoteMeta(settings.Get(name).Text()) + "$" }
	pattern, matchesEncrypted := "_unencrypted$", false
	switch {
	case settings.Get("encrypted_regex").Text() != "":
		pattern, matchesEncrypted = settings.Get("encrypted_regex").Text(), true
	case settings.Get("unencrypted_regex").Text() != "":
		pattern = settings.Get("unencrypted_regex").Text()
	case settings.Get("encrypted_suffix").Text() != "":
		pattern, matchesEncrypted = suffix("encrypted_suffix"), true
	case settings.Get("unencrypted_suffix").Text() != "":
		pattern = suffix("unencrypted_suffix")
	}
	compiled, err := regexp.Compile(pattern)
	return func(keys []string) bool {
		return err == nil && slices.ContainsFunc(keys, compiled.MatchString) == matchesEncrypted
	}
}

func checkDecryption(b *deploy.Build) []Built {
	encrypted := b.Outcome().Ciphertext
	if len(encrypted) == 0 || !b.IsLive() {
		return nil
	}
	via := deploy.Delivery{Build: b, Object: encrypted[0]}.Via()
	return []Built{{Case: notDecrypted, At: b.Root, Via: via, Words: Words{"object": encrypted[0].Kind() + " in " + encrypted[0].Place().Path}}}
}
