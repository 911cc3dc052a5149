about: log ?ins?|log-in|sign[- ]?(in|on|up)|auth|authenticat\w+|passwords?|passwordless|sso
  |oauth\w*|saml|2fa|mfa|two-factor|(create|creating|register) an account
means:
  - Users sign in to their account with a password.
  - Add single sign-on and two-factor authentication.
  - People prove who they are before they get access.
  - Users create an account or reset a forgotten password.
questions:
  - key: method
    priority: critical
    trigger: log ?ins?|log-in|sign[- ]?(in|up)|auth|authentication
    settled_by: passwords?|sso|single sign-on|oauth\w*|saml|oidc|magic links?|passkeys?|google
      |github|2fa|mfa|two-factor
    ask: Which sign-in methods must be supported?
    why: Each method brings its own storage, screens and recovery.
    topic: Sign-in methods
    given: a person with an account who is signed out
    when: they sign in
    options:
      - text: People sign in with an email address and a password.
        then: their email address and password give them access
      - text: People sign in through the company's single sign-on.
        then: the company's single sign-on gives them access
      - text: People sign in with a link that is sent to their email address.
        then: a link sent to their email address gives them access
  - key: recovery
    type: risk
    trigger: log ?ins?|log-in|sign[- ]?(in|up)|authentication|passwords?
    settled_by: reset|forg[eo]t\w*|recover\w*|sso|single sign-on|2fa|mfa|two-factor|with google
    ask: How does someone who has lost their credentials get back in?
    why: Recovery is the easiest way into an account, for attackers too.
    topic: Account recovery
    when: someone has lost their credentials
  - key: session
    type: constraint
    trigger: log ?ins?|log-in|sign[- ]?(in|on)|(?<!factor )auth(entication)?|sso
    settled_by: sessions? (\w+ ){0,2}(expir\w+|lasts?|time\w*)|stay (signed|logged) in|inactivity
    ask: How long does a session last before the person must sign in again?
    why: It trades convenience against the harm of a stolen or forgotten session.
    topic: Length of a session
    when: a session reaches that age
  - key: lockout
    type: risk
    audience: dev
    trigger: log ?ins?|log-in|sign[- ]?in|passwords?|2fa|mfa|two-factor
    settled_by: lock(ed|s)? ?out|locked|failed (\w+ )?attempts|brute|sso|single sign-on
    ask: What happens after repeated failed attempts?
    why: Guessing must be slowed without letting a stranger lock someone out.
    topic: After repeated failed attempts
    given: an account on which attempts to sign in keep failing
    when: another attempt is made
    options:
      - text: After 5 failed attempts, further attempts on that account are refused for 15 minutes.
        then: after 5 failed attempts it is refused until 15 minutes have passed
      - text: After 5 failed attempts, each further attempt needs a CAPTCHA.
        then: after 5 failed attempts it is accepted only with a solved CAPTCHA
  - key: reset-link
    type: constraint
    priority: critical
    trigger: reset( \w+){0,2} passwords?|password resets?|forg[eo]t\w*( \w+){0,2} password
      |temporary password|magic links?
    settled_by: expires?|valid for|single[- ]use
    ask: How long does the link or code stay valid, and can it be used twice?
    why: Until it expires, it is as good as the password.
    topic: Validity of the link or code
    when: someone uses the link or code
  - key: unknown-address
    type: risk
    trigger: reset( \w+){0,2} passwords?|password resets?|forg[eo]t\w*( \w+){0,2} password
    settled_by: same (message|response)|enumerat\w+|unknown (e-?mail|address)
    ask: What does someone see when they ask for an address that has no account?
    why: A different message tells a stranger who has an account.
    topic: A reset for an unknown address
    given: an email address that has no account
    when: a password reset is requested for it
    options:
      - text: A reset request gets the same message whether or not the address has an account.
        then: the message is the same as for an address that has an account
      - text: A reset request for an unknown address is told that there is no such account.
        then: the message says that there is no such account
  - key: reset-sessions
    type: risk
    trigger: (reset|change)( \w+){0,2} passwords?|password resets?
    settled_by: (other|all|existing) sessions|(signed|logged) out
    ask: Should a new password sign the person out on their other devices?
    why: People change a password because someone else may be signed in.
    topic: Other sessions after a new password
    when: someone sets a new password
    if_yes: Setting a new password signs the person out on their other devices.
    if_no: Setting a new password leaves the person signed in on their other devices.
  - key: provider
    priority: critical
    trigger: sso|single sign-on|saml|oidc|social (log ?in|sign-in)
    settled_by: okta|azure|entra|google|auth0|keycloak|onelogin|github
    ask: Which identity providers and protocols must be supported?
    why: SAML and OpenID Connect are separate integrations, and each provider has its quirks.
    topic: Identity providers and protocols
    when: someone signs in through a provider
  - key: linking
    type: risk
    priority: critical
    trigger: sso|single sign-on|saml|oauth\w*|social (log ?in|sign-in)
      |(log ?in|sign[- ]?in) with (google|github|apple|microsoft|facebook)
    settled_by: link(ed|s)? (to|by|with)|existing accounts?|provision\w*
    ask: What happens when the provider's email address matches an existing account, or matches
      none?
    why: Linking by address alone can hand an account to the wrong person.
    topic: Matching a provider's identity to an account
    when: someone first signs in through the provider
  - key: factor
    priority: critical
    trigger: 2fa|mfa|two-factor|multi-factor
    settled_by: totp|sms|authenticator|webauthn|passkeys?|security keys?
    ask: Which second factors are accepted?
    why: Text messages cost money and are the weakest; apps and keys need enrolment screens.
    topic: Accepted second factors
    given: a person who has set up a second factor
    when: they sign in
    options:
      - text: The second factor is a code from an authenticator app.
        then: they must enter a code from their authenticator app
      - text: The second factor is a code sent by SMS.
        then: they must enter a code that is sent by SMS
      - text: The second factor is a passkey or a security key.
        then: they must present their passkey or security key
  - key: factor-lost
    type: risk
    priority: critical
    trigger: 2fa|mfa|two-factor|multi-factor
    settled_by: (recovery|backup) codes?|loses?|lost
    ask: How does someone who has lost their second factor get back in?
    why: The way back in sets the real strength of the scheme.
    topic: Recovery from a lost second factor
    when: someone has lost their second factor
  - key: factor-required
    type: scope
    audience: pm
    trigger: 2fa|mfa|two-factor|multi-factor
    settled_by: mandatory|optional|required|enforc\w+|opt[- ]in
    ask: For whom is a second factor mandatory?
    why: Enforcing it needs a grace period and a forced enrolment.
    topic: Who must use a second factor
    when: someone without a second factor signs in
