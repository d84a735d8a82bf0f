package signin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// resolvePerson returns the person that account signs in as, or a user error if it may not sign in.
// The email claim is used only for a first sign-in or with a link; afterwards the subject alone
// identifies the person.
func (s *service) resolvePerson(
	ctx context.Context, account providerAccount, linkToken string,
) (p auth.Person, err error) {
	if linkToken != "" {
		return s.resolvePersonByLink(ctx, account, linkToken)
	}
	p, err = s.store.getPersonBySubject(ctx, account.subject)
	if !errors.Is(err, pgx.ErrNoRows) {
		return p, err
	}
	email, err := account.parseEmail()
	if err != nil {
		return p, err
	}
	if !account.isEmailVerified() && !s.provider.TrustEmail {
		return p, usererr.Errorf(
			"The provider does not say that %s is verified. Open your invitation link, or ask an admin for one.",
			email)
	}
	err = pgx.BeginFunc(ctx, s.store.DB, func(tx pgx.Tx) error {
		var boundSubject string
		var err error
		p, boundSubject, err = lockPersonByEmail(ctx, tx, email)
		if errors.Is(err, pgx.ErrNoRows) {
			p, err = s.addByDomain(ctx, tx, account, email)
		}
		if err != nil {
			return err
		}
		// A company may reassign a former employee's address.
		if boundSubject != account.subject && strings.HasPrefix(boundSubject, s.provider.subjectPrefix()) {
			return usererr.Errorf(
				"%s first signed in with another account at the provider. Ask an admin for a new link.", email)
		}
		return setCredential(ctx, tx, p, credential{subject: account.subject})
	})
	return p, err
}

// resolvePersonByLink redeems the link with token for account. It does not require email_verified:
// as with passwords, the link is the proof. Okta reports false for users that a directory
// provisioned.
func (s *service) resolvePersonByLink(
	ctx context.Context, account providerAccount, token string,
) (auth.Person, error) {
	l, err := s.store.findLink(ctx, token)
	if err != nil {
		return auth.Person{}, err
	}
	email, err := account.parseEmail()
	if err != nil {
		return auth.Person{}, err
	}
	if !l.isSetup() && email != l.Email {
		return auth.Person{}, usererr.Errorf(
			"This link is for %s, but you signed in as %s. Switch accounts at the provider, and try again.",
			l.Email, email)
	}
	return s.store.redeemLink(ctx, l, email, credential{subject: account.subject})
}

// addByDomain adds an uninvited account as a member. It returns a user error unless the domain of
// email is listed, the person was never removed, and the team has an admin.
func (s *service) addByDomain(
	ctx context.Context, tx pgx.Tx, account providerAccount, email string,
) (auth.Person, error) {
	removed, noAdmin, err := getJoinBlockers(ctx, tx, email, account.subject)
	// A former employee can keep a personal Google account under a company address.
	isPersonalAccount := s.provider.isGoogle() && account.Workspace == ""
	domain := email[strings.LastIndex(email, "@")+1:]
	switch {
	case err != nil:
		return auth.Person{}, err
	case removed || isPersonalAccount || !slices.Contains(s.provider.Domains, domain):
		return auth.Person{}, usererr.Errorf("%s is not on this team. Ask an admin for an invitation.", email)
	case noAdmin:
		return auth.Person{}, usererr.Errorf("Nobody can join before the first admin has.")
	}
	return auth.AddPerson(ctx, tx, identity.Caller{}, email, identity.Member)
}

// parseEmail returns the normalized email claim, whether or not it is verified.
func (c claims) parseEmail() (string, error) {
	if c.Email == "" {
		return "", usererr.Errorf("The provider gave no email address. An admin must let Porthole read the email " +
			"claim.")
	}
	email, err := auth.NormalizeEmail(c.Email)
	switch {
	case err != nil:
		return "", err
	case len(email) != len(strings.TrimSpace(c.Email)): // U+212A KELVIN SIGN lowercases to an ASCII k
		return "", usererr.Errorf("The address %+.80q has a letter that could pass for another.", c.Email)
	}
	return email, nil
}
