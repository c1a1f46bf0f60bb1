package allocation

// Field names an input, in refusals and in forms.
type Field string

// The inputs.
const (
	FieldCode          Field = "code"
	FieldFormerCode    Field = "former_code"
	FieldTitle         Field = "title"
	FieldUser          Field = "user"
	FieldAccount       Field = "account"
	FieldRole          Field = "role"
	FieldJoined        Field = "joined"
	FieldFirst         Field = "first"
	FieldLast          Field = "last"
	FieldKind          Field = "kind"
	FieldPeriod        Field = "period"
	FieldTo            Field = "to"
	FieldUnit          Field = "unit"
	FieldAmount        Field = "amount"
	FieldReason        Field = "reason"
	FieldJustification Field = "justification"
	FieldName          Field = "name"
	FieldProject       Field = "project"
)

// AmountField names the amount in one unit, where a form has several.
func AmountField(unit string) Field { return FieldAmount + Field(" in "+unit) }
