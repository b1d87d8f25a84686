package report

import "testing"

func TestCommandEscapesAsTheRunnerDecodes(t *testing.T) {
	const hostile = "a%0A\r\n::error::b,c=d"
	got := Command("warning", hostile, Property{"file", hostile}, Property{"line", "1"})
	want := "::warning file=a%250A%0D%0A%3A%3Aerror%3A%3Ab%2Cc=d,line=1::a%250A%0D%0A::error::b,c=d\n"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := Command("notice", "plain"); got != "::notice::plain\n" {
		t.Errorf("without properties: %q", got)
	}
}
