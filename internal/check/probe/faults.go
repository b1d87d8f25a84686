package probe

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// fault is a marker that does not arrive at a landing.
type fault struct {
	*trial
	*landing
	arrival
	rule   *rules.Rule
	reason *rules.Case
}

// sender renders each marker once for all landings of a trial.
type sender struct {
	*prober
	chart    *helm.Chart
	trial    *trial
	rendered map[string]*helm.Rendered
}

func (p *prober) sender(c *helm.Chart, t *trial) *sender {
	return &sender{p, c, t, map[string]*helm.Rendered{}}
}

func (s *sender) send(marker string) *helm.Rendered {
	if _, sent := s.rendered[marker]; !sent {
		s.rendered[marker] = s.render(s.chart, s.trial.template, s.trial.sending(marker).Values())
	}
	return s.rendered[marker]
}

func (s *sender) arrival(l *landing, marker string) arrival {
	if r := s.send(marker); r != nil {
		s.spend(len(r.Text))
		return l.follow(r.Text, marker)
	}
	return arrival{sent: marker, outcome: unrendered}
}

func (p *prober) faults(t *trial) []*fault {
	var faults []*fault
	s := p.sender(p.chart, t)
	for _, l := range t.landings {
		f := &fault{trial: t, landing: l}
		if l.flow == nil || !p.mayRender() {
			continue
		}
		f.rule, f.reason, f.arrival = s.diagnose(f)
		if f.reason != nil && p.mayRender() && !p.isConstrained(t.key) {
			faults = append(faults, f)
		}
	}
	p.noteLimit(t)
	return faults
}

// diagnose gives no case for a sound landing.
func (s *sender) diagnose(f *fault) (*rules.Rule, *rules.Case, arrival) {
	l := f.landing
	plain := arrival{sent: plainMarker, outcome: changed, got: l.before + plainMarker + l.after}
	switch {
	case l.wrapped:
		plain.got = b64.Encode(plainMarker)
		return rules.TemplateEncoding, s.wrappedCase(f), plain
	case l.isUndecoded() && l.isAlone() && s.showsPlainText(f):
		return rules.TemplateEncoding, rules.NotEncoded, plain
	case l.isUndecoded():
		return nil, nil, arrival{}
	case f.kind == certificate:
		return s.diagnoseCertificate(l)
	case l.isEntry() && len(l.layers) > 1 && plain.isQuoted() && !namesFile(l.field.Name):
		return rules.TemplateEncoding, rules.EncodedWithQuotes, plain
	case l.isAlone() && strings.Contains(l.before+l.after, "\n") && f.isTakenWhole():
		return rules.TemplateEscaping, rules.AddedSpace, plain
	}
	return s.diagnoseEscaping(f)
}

// isTakenWhole reports whether a consumer takes all of the landing's text for a password, and not for a file that has one.
func (f *fault) isTakenWhole() bool {
	isSetting := f.isEmbedded() || ((f.isEntry() || f.field.Type.Role == schema.EnvValue) && !namesFile(f.field.Name))
	return isSetting && f.kind == password && namesTypedWord(subject(f.key))
}

func (s *sender) wrappedCase(f *fault) *rules.Case {
	switch {
	case !f.isEntry() || speaksOfBase64(f.field.Name+"\n"+f.key.String()+"\n"+s.describe(f.key).comment):
		return nil
	case f.kind == certificate && !f.field.Type.Holds.IsPEM(), namesRawKey(subject(f.key)):
		return nil
	case len(f.layers) > 1:
		return rules.EncodedAgain
	case f.field.Type.Decoder == schema.NoDecoder:
		return rules.EncodedInStringData
	}
	return nil
}

// showsPlainText reports whether the chart's own default or comment has an input as it is, and not in base64.
func (p *prober) showsPlainText(f *fault) bool {
	described := p.describe(f.key)
	if f.kind == freeForm || speaksOfBase64(f.key.String()+"\n"+described.example+"\n"+described.comment) {
		return false
	}
	example := described.example
	if given, _ := f.key.In(p.defaults); !dataflow.IsEmpty(given) {
		example, _ = given.(string)
	}
	if f.kind == certificate {
		return pem.HasMarker(example+"\n"+described.comment) || hasWord(described.comment, "pem")
	}
	_, isBase64 := decode(example)
	isPlaceholder := example == "" || example == "null" || text.ContainsAny(example, "<", "{{", "$", "~", "|", "...", "xxx", "XXX")
	return text.ContainsAny(strings.ToLower(described.comment), "plain text", "plaintext", "plain-text") ||
		(!isPlaceholder && (!isBase64 || names.IsPlainWord(example)))
}

func (s *sender) diagnoseCertificate(l *landing) (*rules.Rule, *rules.Case, arrival) {
	if a := s.arrival(l, rules.SampleCertificates[0]); a.outcome == unparsable && a.layer != nil {
		return rules.TemplateEscaping, rules.UnindentedPEM, a
	}
	return nil, nil, arrival{}
}

// isEscaped spares the renders where the plain marker shows all: quote or b64enc has made the whole value, and no other function changes text.
func (f *fault) isEscaped() bool {
	changesText := func(s *dataflow.Step) bool {
		return !slices.Contains([]string{"", "quote", "b64enc", "toString", "default", "required", "include", "indent", "nindent"}, s.Function)
	}
	isQuoted := len(f.layers) == 1 && f.layers[0].node.Style == document.DoubleQuoted && f.flow.Calls("quote")
	isEncoded := len(f.layers) == 2 && f.flow.Calls("b64enc")
	return f.isWhole() && !f.isEmbedded() && (isQuoted || isEncoded) && !slices.ContainsFunc(f.flow.Steps, changesText)
}

func (s *sender) diagnoseEscaping(f *fault) (*rules.Rule, *rules.Case, arrival) {
	if f.isEscaped() || (namesIssuedKey(subject(f.key)) && !f.inURL()) || s.arrival(f.landing, screenMarker).outcome == intact {
		return nil, nil, arrival{}
	}
	var arrivals []arrival
	for _, marker := range markers {
		a := s.arrival(f.landing, marker)
		arrivals = append(arrivals, a)
		if a.outcome == changed || a.outcome == lost {
			break
		}
	}
	a, found := worst(arrivals)
	switch first := arrivals[0]; {
	case !found && f.isEntry() && f.isWhole() && !namesFile(f.field.Name) && first.isQuoted() && f.flow.Calls("b64enc"):
		first.outcome = changed
		return rules.TemplateEncoding, rules.EncodedWithQuotes, first
	case !found:
		return nil, nil, a
	case a.layer == nil:
		return rules.TemplateEscaping, rules.UnescapedInURL, a
	case a.layer.node.Style == document.SingleQuoted || a.layer.node.Style == document.DoubleQuoted:
		return rules.TemplateEscaping, rules.QuotedByHand, a
	}
	return rules.TemplateEscaping, rules.Unquoted, a
}
