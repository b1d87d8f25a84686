package deploy

import (
	"index/suffixarray"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// vocabulary finds the files that have a name, or a word that holds it, without reading them.
// Each object may need a search for its name, which would otherwise cost the square of a repository's size.
type vocabulary struct {
	// index has each distinct word once, with a space after it. starts and files are by word.
	index  *suffixarray.Index
	starts []int
	files  [][]*yamlFile
	// others are the files that it leaves out.
	others []*yamlFile
}

// maxVocabulary bounds the bytes of all words. The index takes five bytes for each.
const maxVocabulary = 4 << 20

const namePunctuation = "-_."

func isName(word string) bool { return word != "" && text.Alphanumeric(word, namePunctuation) }

func endsWord(r rune) bool {
	isInName := text.IsLetter(byte(r)) || text.IsDigit(byte(r)) || text.Among(byte(r), namePunctuation)
	return r > unicode.MaxASCII || !isInName
}

func vocabularyOf(files []*yamlFile) *vocabulary {
	v := &vocabulary{}
	var spelt []byte
	numbers := map[string]int{}
	for _, file := range files {
		if file.source == "" || file.isHidden || len(spelt) > maxVocabulary {
			v.others = append(v.others, file)
			continue
		}
		for word := range strings.FieldsFuncSeq(file.source, endsWord) {
			number, isKnown := numbers[word]
			if !isKnown {
				numbers[word] = len(v.starts)
				v.starts, v.files = append(v.starts, len(spelt)), append(v.files, []*yamlFile{file})
				spelt = append(append(spelt, word...), ' ')
			} else if known := v.files[number]; known[len(known)-1] != file {
				v.files[number] = append(known, file)
			}
		}
	}
	v.index = suffixarray.New(spelt)
	return v
}

// filesWith lists, perhaps twice, the paths of the files that it has taken in.
func (v *vocabulary) filesWith(name string) (paths []string) {
	for _, offset := range v.index.Lookup([]byte(name), -1) {
		next, _ := slices.BinarySearch(v.starts, offset+1)
		for _, file := range v.files[next-1] {
			paths = append(paths, file.path)
		}
	}
	return paths
}
