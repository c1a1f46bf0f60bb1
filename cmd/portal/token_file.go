package main

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// tokenFlag names the file with a service's token, or leaves the token to PORTAL_TOKEN.
type tokenFlag struct{ file string }

func (f *tokenFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "token-file", "", "a `FILE` that holds the token")
}

func (f *tokenFlag) read(cmd *cobra.Command) (string, error) {
	token, source := os.Getenv("PORTAL_TOKEN"), "PORTAL_TOKEN"
	if f.file != "" {
		saved, err := tokenIn(f.file)
		if err != nil {
			return "", err
		}
		token, source = saved, f.file
	} else if token == "" {
		return "", fmt.Errorf("give a token with --token-file or PORTAL_TOKEN; see %s --help", cmd.CommandPath())
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r == '=' || r >= unicode.MaxASCII }) {
		return "", fmt.Errorf("%s must hold the token and nothing else", source)
	}
	return token, nil
}

// tokenIn returns the text of a file, without what editors put round it.
func tokenIn(file string) (string, error) {
	text, err := os.ReadFile(file) //nolint:gosec // The operator names the file.
	if err != nil {
		return "", fmt.Errorf("read the token: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")), nil
}
