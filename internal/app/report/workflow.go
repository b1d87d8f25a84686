package report

import "strings"

// Property is one name=value of a workflow command.
type Property struct{ Name, Value string }

// Command writes a GitHub Actions workflow command as one line, escaped as the runner expects.
func Command(name, message string, properties ...Property) string {
	escapes := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	inMessage := strings.NewReplacer(escapes...)
	inProperty := strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...)
	line, separator := "::"+name, " "
	for _, p := range properties {
		line += separator + p.Name + "=" + inProperty.Replace(p.Value)
		separator = ","
	}
	return line + "::" + inMessage.Replace(message) + "\n"
}
