package source

import "strings"

// This file has what it takes to look around an offset in a file's text.

const blanks = " \t"

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is where the line break begins, or the text ends.
func lineEnd(text string, at int) int {
	if length := strings.IndexAny(text[at:], "\r\n"); length >= 0 {
		return at + length
	}
	return len(text)
}

// previousLineEnd takes an offset that is not on the first line.
func previousLineEnd(text string, at int) int {
	return len(strings.TrimSuffix(text[:lineStart(text, at)-1], "\r"))
}

func skipBlanks(text string, at int) int { return len(text) - len(strings.TrimLeft(text[at:], blanks)) }

func skipBlanksBack(text string, at int) int { return len(strings.TrimRight(text[:at], blanks)) }

// startsLine is false on the first line, where no entry of a collection can stand alone.
func startsLine(text string, at int) bool {
	return strings.HasSuffix(text[:skipBlanksBack(text, at)], "\n")
}

func endsLine(text string, at int) bool {
	at = skipBlanks(text, at)
	return at == len(text) || text[at] == '\r' || text[at] == '\n'
}

func indentAt(text string, at int) string {
	start := lineStart(text, at)
	return text[start:skipBlanks(text, start)]
}

// newlineOf goes by the first line.
func newlineOf(text string) string {
	if strings.HasPrefix(text[lineEnd(text, 0):], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// skipSpace also skips line breaks and comments. comment starts one that runs to the end of the line.
func skipSpace(text string, at int, comment string) int {
	for {
		at = len(text) - len(strings.TrimLeft(text[at:], blanks+"\r\n"))
		switch {
		case strings.HasPrefix(text[at:], comment):
			at = lineEnd(text, at)
		case comment == "//" && strings.HasPrefix(text[at:], "/*"):
			_, rest, _ := strings.Cut(text[at+len("/*"):], "*/")
			at = len(text) - len(rest)
		default:
			return at
		}
	}
}
