package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const pemSilence = "Markers in prose, schemas, scripts, comments, and nested files other than YAML and JSON. Dummy bodies, and shortened ones with no complete block next to them. A block whose BEGIN is commented out. PGP and age armour."

// pemFindings has one finding for each fault that caseOf knows, however many blocks have it.
func pemFindings(v *value.Value, caseOf func(pem.Fault, *pem.Block) *Case) []Finding {
	if v.PEM == nil {
		return nil
	}
	var findings []Finding
	seen := map[pem.Fault]bool{}
	for _, spot := range v.PEM.Spots {
		block := &v.PEM.Blocks[spot.Block]
		c := caseOf(spot.Fault, block)
		if c == nil || seen[spot.Fault] {
			continue
		}
		seen[spot.Fault] = true
		found := Finding{Case: c, At: spot.At, Words: Words{"unreadable": unreadable(block)}}
		if c.Fix != NoFix {
			found.Repaired = v.PEM.Repair(spot.Fault)
		}
		findings = append(findings, found)
	}
	return findings
}

// unreadable says who fails on a damaged block.
func unreadable(b *pem.Block) string {
	if b.IsOpenSSH() {
		return "ssh rejects the key: error in libcrypto"
	}
	return "Go and OpenSSL cannot read the block, and may silently skip it in a bundle"
}
