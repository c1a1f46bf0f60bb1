package allocation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// The inputs about blocks.
const (
	FieldBlock Field = "block"
	FieldOffer Field = "offer"
	FieldCount Field = "count"
	FieldStart Field = "start"
	FieldEnd   Field = "end"
)

const mostBlocksAtOnce = 1_000

// Purchase is blocks as they were bought, whose times and price need not be the plan's.
type Purchase struct {
	Offer      string
	Count      int
	Start, End time.Time
	// Price is for all of them, in the site's unit.
	Price  job.Amount
	Reason string
	// Token, if there is one, makes the same purchase count once however often it is sent.
	Token string
}

// Matches reports whether recording the purchase gives a block such as this.
func (bought Purchase) Matches(b Block) bool {
	return b.Offer == bought.Offer && b.Count == bought.Count && b.Price.Equal(bought.Price) &&
		b.Start.Unix() == bought.Start.Unix() && b.End.Unix() == bought.End.Unix()
}

// RecordBlock makes a purchase the spend of the period in which it starts. The project's runs inside it then draw nothing.
func (s *Store) RecordBlock(ctx context.Context, by *account.Person, p Project, bought Purchase) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		once := onceKey(bought.Token, p.ID, bought)
		if made, err := s.q.AwardEntryWasMade(ctx, once); made || err != nil {
			return err
		}
		at := s.site(p.Site)
		b, err := bought.block(at)
		if err != nil {
			return err
		}
		day := usage.DayOf(at.Local(b.Start))
		unfunded := errcode.Refuse(FieldStart, "the project %s has no award period on %s; add one first", p.Code, Date(day))
		periods, err := s.Periods(ctx, access.Operator(), p)
		paying, err := first(periods, err, func(period Period) bool { return period.Contains(day) }, unfunded)
		if err != nil {
			return err
		}
		err = s.q.InsertBlock(ctx, db.InsertBlockParams{
			ProjectID: p.ID, PeriodID: paying.ID, Offer: b.Offer, Count: b.Count, Model: b.Model, Gpus: b.GPUs,
			StartsAt: b.Start, UsableUntil: b.UsableUntil, EndsAt: b.End, Unit: b.Unit, Price: b.Price, MadeAt: s.now(),
		})
		if err != nil {
			return err
		}
		return s.enterBlock(ctx, by, p, b, "Recorded", db.InsertAwardEntryParams{FromPeriod: paying.ID, Reason: bought.Reason, Once: once})
	})
}

func (bought Purchase) block(at *site.Site) (Block, error) {
	offer := at.Offer(bought.Offer)
	b := Block{
		Offer: bought.Offer, Count: bought.Count, Price: bought.Price, Unit: at.Unit,
		Start: bought.Start.Truncate(time.Second), End: bought.End.Truncate(time.Second),
	}
	b.UsableUntil = b.End.Add(-at.Reservations.UnusableEnd)
	switch {
	case offer == nil:
		return b, errcode.Refuse(FieldOffer, "%s has no offer %s", at.Name, job.Quote(b.Offer))
	case b.Count < 1 || b.Count > mostBlocksAtOnce:
		return b, errcode.Refuse(FieldCount, "give a number of blocks from 1 to %s", job.Number(mostBlocksAtOnce))
	case !b.UsableUntil.After(b.Start):
		return b, errcode.Refuse(FieldEnd, "a block that starts then must end after %s", at.Moment(b.Start.Add(at.Reservations.UnusableEnd)))
	case b.Price.Sign() <= 0:
		return b, errcode.Refuse(FieldAmount, "give the price that was paid, which is above zero")
	}
	// One that is bought to start at once has the rest of that day too.
	if longest := slices.Max(at.Reservations.Days()); b.End.After(b.Start.AddDate(0, 0, longest+1)) {
		return b, errcode.Refuse(FieldEnd, "a block lasts %s at most", job.Count(longest, "day"))
	}
	b.Model, b.GPUs = offer.Model, b.Count*offer.Nodes*at.Model(offer.Model).Node().GPUs
	return b, checkSize(FieldAmount, b.Price)
}

// UndoBlock gives back the price of a block that was recorded by mistake, and charges its runs again.
func (s *Store) UndoBlock(ctx context.Context, by *account.Person, p Project, id int64, reason string) (undone Block, err error) {
	err = s.administer(ctx, by, p.Site, func(s *Store) error {
		missing := errcode.Refuse(FieldBlock, "choose one of the project's blocks; this one may be undone already")
		blocks, err := s.Blocks(ctx, access.Operator(), p)
		if undone, err = first(blocks, err, func(b Block) bool { return b.ID == id }, missing); err != nil {
			return err
		}
		if err := s.q.UndoBlock(ctx, db.UndoBlockParams{ID: id, At: s.now()}); err != nil {
			return err
		}
		return s.enterBlock(ctx, by, p, undone, "Undid", db.InsertAwardEntryParams{ToPeriod: undone.Period, Reason: reason})
	})
	return undone, err
}

// enterBlock completes the entry for a block that has come or gone, and settles the runs.
func (s *Store) enterBlock(ctx context.Context, by *account.Person, p Project, b Block, verb string, row db.InsertAwardEntryParams) (err error) {
	if row.Reason, err = audit.CleanReason(row.Reason, audit.LongestReason); err != nil {
		return err
	}
	at := s.site(p.Site)
	summary := fmt.Sprintf("%s the block %s, from %s to %s, at %s %s", verb, b, at.Moment(b.Start), at.Moment(b.End), b.Price.ExactFigure(b.Unit), b.Unit)
	if err := s.record(ctx, by, p, audit.Event{Kind: audit.Kind("award." + Prepaid), Summary: summary, Reason: row.Reason}); err != nil {
		return err
	}
	row.Kind = string(Prepaid)
	row.Unit = b.Unit
	row.Amount = b.Price
	row.MadeAt = s.now()
	row.MadeBy = by.Actor().Name
	if err := s.q.InsertAwardEntry(ctx, row); err != nil {
		return err
	}
	// The code is read under the site's lock, so it is not one that has just been changed.
	current, err := s.q.GetProject(ctx, p.ID)
	if err != nil {
		return err
	}
	return usage.SettleBlocks(ctx, s.tx, p.Site, current.Code)
}
