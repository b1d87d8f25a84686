// Package sieve tells, without parsing, whether a document can hold what some rule looks for.
// A sign may let too much through, which costs time. It must never hold back a finding.
package sieve

import "strings"

// Sign is something that a document's source shows whenever a rule could fire on it.
type Sign struct {
	probes []probe
}

// probe is a piece of text, found by its rarest byte, with a test of its surroundings.
type probe struct {
	text   string
	anchor int
	test   func(source string, at int) bool // nil accepts; at is where text starts
}

// byFrequency lists the bytes of manifests from common to rare. Any other is rarer still.
const byFrequency = " \netaiorsnpcdlmu:hyfg-.bvkw\"/x,TS1IAP0CR'ENDM{}_2LOFUqVzj=\\|>"

func newProbe(text string, test func(source string, at int) bool) probe {
	p, rarest := probe{text: text, test: test}, -1
	for i := range len(text) {
		rank := strings.IndexByte(byFrequency, text[i])
		if rank < 0 {
			rank = len(byFrequency)
		}
		if rank > rarest {
			p.anchor, rarest = i, rank
		}
	}
	return p
}

// Sieve holds the signs of all rules.
type Sieve struct {
	groups []group
}

// group is the probes that one vectorised search for a byte serves.
type group struct {
	anchor byte
	probes []probe
}

// New makes a sieve that passes a document with any of the signs.
func New(signs []*Sign) *Sieve {
	s := &Sieve{}
	seen, place := map[*Sign]bool{}, map[byte]int{}
	for _, sign := range append([]*Sign{disguise}, signs...) {
		if seen[sign] {
			continue
		}
		seen[sign] = true
		for _, p := range sign.probes {
			anchor := p.text[p.anchor]
			if _, ok := place[anchor]; !ok {
				place[anchor] = len(s.groups)
				s.groups = append(s.groups, group{anchor: anchor})
			}
			s.groups[place[anchor]].probes = append(s.groups[place[anchor]].probes, p)
		}
	}
	return s
}

// window keeps the bytes in the processor's cache while each anchor is searched for.
const window = 16 << 10

// Passes reports whether source shows any sign.
func (s *Sieve) Passes(source string) bool {
	for start := 0; start < len(source); start += window {
		end := min(start+window, len(source))
		for i := range s.groups {
			if s.groups[i].matches(source, start, end) {
				return true
			}
		}
	}
	return false
}

func (g *group) matches(source string, at, end int) bool {
	for ; ; at++ {
		n := strings.IndexByte(source[at:end], g.anchor)
		if n < 0 {
			return false
		}
		at += n
		for i := range g.probes {
			p := &g.probes[i]
			start := at - p.anchor
			last := start + len(p.text) - 1
			if start >= 0 && last < len(source) && source[last] == p.text[len(p.text)-1] &&
				source[start:last+1] == p.text && (p.test == nil || p.test(source, start)) {
				return true
			}
		}
	}
}
