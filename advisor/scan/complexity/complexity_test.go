package complexity

import "testing"

func TestBudgetBoundary(t *testing.T) {
	var budget Budget
	budget.Consume(1_000_000)
	budget.ConsumeBytes(64_000_000)
	defer func() {
		if cause := recover(); cause != any(ErrTooComplex) {
			t.Errorf("panic value above the limit = %v; expected %v", cause, ErrTooComplex)
		}
	}()
	budget.Consume(1)
}
