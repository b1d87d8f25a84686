package lsp

// These are the parts of the Language Server Protocol 3.17 that are used. A library of all of it would slow every cold build.

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type initializeParams struct {
	RootURI      string
	Capabilities struct {
		General      struct{ PositionEncodings []encoding }
		TextDocument struct {
			Hover struct{ ContentFormat []string }
		}
	}
}

type initializeResult struct {
	Capabilities struct {
		PositionEncoding encoding `json:"positionEncoding"`
		Sync             struct {
			OpenClose bool `json:"openClose"`
			Change    int  `json:"change"`
			Save      bool `json:"save"`
		} `json:"textDocumentSync"`
		Hover      bool `json:"hoverProvider"`
		Definition bool `json:"definitionProvider"`
		Actions    struct {
			Kinds []string `json:"codeActionKinds"`
		} `json:"codeActionProvider"`
	} `json:"capabilities"`
	ServerInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"serverInfo"`
}

// syncWholeText asks for all of a buffer with each change.
const syncWholeText = 1

// documentParams has the parameters of every message about a document.
type documentParams struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct{ Text string }
	Position       position
	Range          textRange
	Context        struct{ Only []string }
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code,omitempty"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Related  []related `json:"relatedInformation,omitempty"`
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

// The severities of a diagnostic, and the type of a message about an error.
const (
	severityError   = 1
	severityWarning = 2
	severityHint    = 4
)

type publishParams struct {
	URI         string       `json:"uri"`
	Version     int          `json:"version"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type messageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

type codeAction struct {
	Title       string       `json:"title"`
	Kind        string       `json:"kind"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
	IsPreferred bool         `json:"isPreferred,omitempty"`
	Edit        struct {
		Changes map[string][]textEdit `json:"changes"`
	} `json:"edit"`
}

// The kinds of action.
const (
	quickFix = "quickfix"
	fixAll   = "source.fixAll." + name
)

type hover struct {
	Contents struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	} `json:"contents"`
	Range textRange `json:"range,omitzero"`
}

// codeNotInitialized answers a request that comes before initialize.
const codeNotInitialized = -32002
