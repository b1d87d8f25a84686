package schema

import "cmp"

// Traits are what is known of one place. The zero value of each says nothing.
type Traits struct {
	Role    Role
	Decoder Decoder
	Holds   Format
	Privacy Privacy
	Scalar  Scalar
	Refers  Reference
	Served  Served
	// InValues holds for all under a place too, as far as the next object or string: they are Helm values.
	InValues bool
}

// Role is the sort of field that a value stands in.
type Role uint8

// The roles.
const (
	Elsewhere Role = iota
	SecretEntry
	ConfigEntry
	BinaryEntry
	// EntryTemplate is a Go template for the entry of a Secret.
	EntryTemplate
	// Sealed is encrypted for a controller.
	Sealed
	Annotation
	// Label is also one that a selector asks for.
	Label
	EnvValue
	// Script may be one for a shell, if its first line says so.
	Script
	// CommandLine is a container's command or args.
	CommandLine
	// Argument is one of its words.
	Argument
	EnvList
	// ChartEnvList is one under a name of a chart's own, which is only a part of a container's.
	ChartEnvList
	// ArgoHelm is the helm of an Application's source.
	ArgoHelm
	// Generator is an item of a kustomization that makes a Secret or a ConfigMap.
	Generator
	// ObjectTemplate is what a controller makes an object of, with its name.
	ObjectTemplate
	// Lookalike has an object's shape, and other rules.
	Lookalike
)

// IsEntry reports whether the place is a key of a Secret or a ConfigMap.
func (r Role) IsEntry() bool { return r == SecretEntry || r == ConfigEntry || r == BinaryEntry }

// Decoder is who takes the first layer off a field. They differ in what they forgive.
type Decoder uint8

// The decoders. All but the first and the last decode base64.
const (
	NoDecoder Decoder = iota
	APIServer
	CustomResource
	Kubectl
	Docker
	Kustomize
)

// IsBase64 reports whether the field must hold base64.
func (d Decoder) IsBase64() bool { return d != NoDecoder && d != Kustomize }

// Format is what a consumer needs once the field is decoded.
type Format uint8

// The formats. One that ends in File is only named so: a PEMFile may as well be DER.
const (
	Anything Format = iota
	PEMFile
	OptionalPEM
	RequiredPEM
	JSONFile
	JSON
	DockerConfig
	LastApplied
	YAMLFile
	YAML
	// Patch is YAML with the types of the target that stands beside it.
	Patch
	Shell
)

// IsPEM reports whether the place holds PEM, or is named as if it did.
func (f Format) IsPEM() bool { return f == PEMFile || f == OptionalPEM || f == RequiredPEM }

// IsJSON reports whether the place holds JSON, or is named as if it did.
func (f Format) IsJSON() bool {
	return f == JSONFile || f == JSON || f == DockerConfig || f == LastApplied
}

// IsYAML reports whether the place holds YAML, or is named as if it did.
func (f Format) IsYAML() bool { return f == YAMLFile || f == YAML || f == Patch }

// Privacy says whether a place may be printed. Secret holds for all under it too.
type Privacy uint8

// The privacies. A Public place is printed in every report, as the name of an object is.
const (
	Secret Privacy = iota + 1
	Public
)

// Scalar is the type that a place's consumer needs. Helm values need none, since the chart decides.
type Scalar uint8

// The types. An OwnAnnotation is a String that kustomize makes one, and a FileMode a number.
// A LooseString is a String where some custom resources have a structure of their own.
const (
	AnyScalar Scalar = iota
	String
	OwnAnnotation
	LooseString
	FileMode
)

// IsString reports whether the consumer refuses all but a string.
func (s Scalar) IsString() bool { return s == String || s == OwnAnnotation || s == LooseString }

// Reference is the way in which a place names the key of a Secret or a ConfigMap.
type Reference uint8

// The references. WholeSecretEnv names the Secret itself.
const (
	NoReference Reference = iota
	SecretEnv
	WholeSecretEnv
	SecretFile
	ConfigEnv
	ConfigFile
)

// IsEnv reports whether the value becomes an environment variable.
func (r Reference) IsEnv() bool { return r != SecretFile && r != ConfigFile }

// Kind is that of the object.
func (r Reference) Kind() string {
	if r == ConfigEnv || r == ConfigFile {
		return "ConfigMap"
	}
	return "Secret"
}

// Served is the half of a TLS server's pair that a place holds.
type Served uint8

// The halves.
const (
	ServedCertificate Served = iota + 1
	ServedKey
)

// or fills in what t does not say from other.
func (t Traits) or(other Traits) Traits {
	return Traits{
		Role:     cmp.Or(t.Role, other.Role),
		Decoder:  cmp.Or(t.Decoder, other.Decoder),
		Holds:    cmp.Or(t.Holds, other.Holds),
		Privacy:  cmp.Or(t.Privacy, other.Privacy),
		Scalar:   cmp.Or(t.Scalar, other.Scalar),
		Refers:   cmp.Or(t.Refers, other.Refers),
		Served:   cmp.Or(t.Served, other.Served),
		InValues: t.InValues || other.InValues,
	}
}

// words are the traits as builtin.txt spells them.
var words = map[string]Traits{
	"secret-entry":    {Role: SecretEntry, Privacy: Secret},
	"config-entry":    {Role: ConfigEntry},
	"binary-entry":    {Role: BinaryEntry},
	"entry-template":  {Role: EntryTemplate},
	"sealed":          {Role: Sealed},
	"annotation":      {Role: Annotation},
	"label":           {Role: Label},
	"env-value":       {Role: EnvValue},
	"script":          {Role: Script},
	"command-line":    {Role: CommandLine},
	"argument":        {Role: Argument},
	"env-list":        {Role: EnvList},
	"chart-env-list":  {Role: ChartEnvList},
	"argo-helm":       {Role: ArgoHelm},
	"object-template": {Role: ObjectTemplate},
	"generator":       {Role: Generator},
	"lookalike":       {Role: Lookalike},

	"base64":         {Decoder: APIServer},
	"byte":           {Decoder: CustomResource},
	"kubectl-base64": {Decoder: Kubectl},
	"docker-base64":  {Decoder: Docker, Privacy: Secret},
	"literal":        {Decoder: Kustomize},

	"pem-file":      {Holds: PEMFile},
	"pem":           {Holds: OptionalPEM},
	"required-pem":  {Holds: RequiredPEM},
	"json-file":     {Holds: JSONFile},
	"json":          {Holds: JSON},
	"docker-config": {Holds: DockerConfig},
	"last-applied":  {Holds: LastApplied},
	"yaml-file":     {Holds: YAMLFile},
	"yaml":          {Holds: YAML},
	"patch":         {Holds: Patch},
	"shell":         {Holds: Shell},

	"string":         {Scalar: String},
	"loose-string":   {Scalar: LooseString},
	"own-annotation": {Scalar: OwnAnnotation},
	"file-mode":      {Scalar: FileMode},

	"secret-env":       {Refers: SecretEnv},
	"whole-secret-env": {Refers: WholeSecretEnv},
	"secret-file":      {Refers: SecretFile},
	"config-env":       {Refers: ConfigEnv},
	"config-file":      {Refers: ConfigFile},

	"served-certificate": {Served: ServedCertificate},
	"served-key":         {Served: ServedKey},

	"values": {InValues: true},
	"secret": {Privacy: Secret},
	"public": {Privacy: Public},
}
