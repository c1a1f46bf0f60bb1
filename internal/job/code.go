package job

// Code names a kind of finding. Programs rely on these, so a released one never changes.
// Codes that only one package raises are declared there.
type Code string

// Faults in how a script or command is written.
const (
	CodeTooLarge           Code = "too_large"
	CodeCRLF               Code = "crlf"
	CodeByteOrderMark      Code = "byte_order_mark"
	CodeShebang            Code = "shebang"
	CodeTypography         Code = "typography"
	CodeStraySpace         Code = "stray_space"
	CodeStrayWord          Code = "stray_word"
	CodeUnmatchedQuote     Code = "unmatched_quote"
	CodeShellSyntax        Code = "shell_syntax"
	CodeUnexpandedVariable Code = "unexpanded_variable"
	CodePlaceholder        Code = "placeholder"
	CodeLateDirective      Code = "late_directive"
	CodeIgnoredDirective   Code = "ignored_directive"
	CodeRepeatedOption     Code = "repeated_option"
	CodeUnknownOption      Code = "unknown_option"
	CodeInvalidValue       Code = "invalid_value"
	CodeConflictingOptions Code = "conflicting_options"
	CodeShortWalltime      Code = "short_walltime"
	CodeForeignDirective   Code = "foreign_directive"
	CodeTinyMemory         Code = "tiny_memory"
)

// Faults in what a request asks for.
const (
	CodeMissingOption   Code = "missing_option"
	CodeForbiddenOption Code = "forbidden_option"
	CodeUnknownQueue    Code = "unknown_queue"
	CodeUnknownHardware Code = "unknown_hardware"
	CodeWrongQueue      Code = "wrong_queue"
	CodeDoesNotFit      Code = "does_not_fit"
	CodeArrayTooLarge   Code = "array_too_large"
	CodeUncertain       Code = "uncertain"
)
