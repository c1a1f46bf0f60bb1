package submit

import (
	"context"
	"errors"
	"net/http"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/account/submission"
	"gpuportal/web/form"
	"gpuportal/web/session"
	"gpuportal/web/ui"
)

const (
	// For this long a repeat gets the first answer, with any token or link in it.
	repeatFor = time.Hour
	// For this long it is told that the form has been carried out.
	rememberFor = 30 * 24 * time.Hour
	// doubleClick is the life of a visitor's answer, so that they cannot pile up, and of a wrong password's, so that it counts as one guess.
	doubleClick = 2 * time.Second
	// tidyTime bounds the queries that follow a change, which are made even if its request has run out of time.
	tidyTime = 3 * time.Second
)

type sentKey struct{}

// Once gives a form that is sent again the first one's answer. It comes before the guards, since the first may have replaced the
// session, or deleted what the address names. A request with no key is carried out each time.
func (f Forms) Once(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsChange(r) {
			next.ServeHTTP(w, r)
			return
		}
		sent, err := f.read(w, r)
		if errors.Is(err, errCutOff) {
			ui.Refuse(w, r, http.StatusBadRequest, "Could not be read", "The form was cut off on its way, so nothing was changed. Send it again.")
			return
		}
		if ui.Failed(w, r, err) {
			return
		}
		r = r.WithContext(context.WithValue(r.Context(), sentKey{}, sent))
		if sent.key == "" || !sent.whole {
			next.ServeHTTP(w, r)
			return
		}
		a, err := f.answerInTurn(w, r, sent, next)
		switch {
		case err != nil && errors.Is(context.Cause(r.Context()), context.DeadlineExceeded):
			ui.Refuse(w, r, http.StatusServiceUnavailable, "Still at work", "This form is taking a long time. Reload this page for its answer: it will be carried out only once.")
		case err != nil:
			ui.Fail(w, r, err)
		case ui.VisitOf(r.Context()).Now.Sub(a.At) > repeatFor:
			ui.Refuse(w, r, http.StatusConflict, "Already done",
				"This form was carried out on "+form.When(a.At)+", and has not been carried out again. To do the same once more, open its page anew.")
		default:
			a.send(w)
		}
	})
}

// answerInTurn neither reads from the browser nor writes to it, so a slow one keeps nobody waiting.
func (f Forms) answerInTurn(w http.ResponseWriter, r *http.Request, sent *sentForm, next http.Handler) (*answer, error) {
	turn, err := f.Store.Wait(r.Context(), string(sent.key))
	if err != nil {
		return nil, err
	}
	defer tidy(r, turn.End)

	secret := sent.secret(r)
	first, repeated := submission.Open[*answer](turn.Answer, secret)
	if repeated {
		stands, err := f.stands(w, r, first)
		if err != nil {
			return nil, err
		}
		if stands {
			f.forgetKept(r, sent)
			first.renewKeys()
			return first, nil
		}
	}

	visit := ui.VisitOf(r.Context())
	a := &answer{Status: http.StatusOK, Header: http.Header{}, At: visit.Now}
	next.ServeHTTP(recorder{a, w}, r)
	a.PersonID = idOf(visit.Person)
	a.SignIn = session.ChangeBy(r, a.Header)
	a.FormKeys = visit.FormKeys
	life := a.life(visit, sent)
	if life == 0 {
		return a, nil
	}
	tidy(r, func(ctx context.Context) error {
		sealed, err := submission.Seal(a, secret)
		if err != nil {
			return err
		}
		return turn.Save(ctx, sealed, life)
	})
	f.forgetKept(r, sent)
	return a, nil
}

// stands reports whether an earlier answer to the same form is this sender's to have.
func (f Forms) stands(w http.ResponseWriter, r *http.Request, a *answer) (bool, error) {
	if a.SignIn == nil {
		signIn, err := session.Find(w, r, f.Accounts, account.Checked)
		return idOf(signIn.Person) == a.PersonID, err
	}
	return a.SignIn.Stands(r, f.Accounts)
}

// life is zero where nothing was changed. The same form may then be tried again, since what stood in its way may have gone.
func (a *answer) life(visit *ui.Visit, sent *sentForm) time.Duration {
	switch {
	case visit.Unchanged:
		return 0
	case a.Status == http.StatusUnprocessableEntity && sent.values.Has("password"):
		return doubleClick
	case a.Status >= http.StatusBadRequest:
		return 0
	case a.PersonID == 0 && (a.SignIn == nil || a.SignIn.To == ""):
		return doubleClick
	case a.SignIn != nil:
		return repeatFor
	}
	return rememberFor
}

// tidy only logs a failure, which must not hide a change that has been made.
func tidy(r *http.Request, query func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), tidyTime)
	defer cancel()
	if err := query(ctx); err != nil {
		ui.VisitOf(ctx).Log.ErrorContext(ctx, "could not note what became of a form", "path", r.URL.Path, "error", err)
	}
}
