package text

// Link is how an inner text sits in an outer one: as a scalar, as base64, or after KEY=.
type Link interface {
	// Locate carries a span outward. It is false where the outer text does not show those bytes.
	Locate(inner Span) (Span, bool)
	// Splice carries an edit outward. It is false where the text can only be written whole.
	Splice(inner Edit) (Edit, bool)
	// Rewrite makes the outer edit for a whole new inner text. The error is the reason that users see.
	Rewrite(inner string) (Edit, error)
}
