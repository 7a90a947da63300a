# Secrets that Kingfisher's own rules pass over. Rules of medium confidence are guesses from context.
rules:
  - name: AWS access key id without its secret
    id: moot.aws-access-key-id
    pattern: '\b((?:AKIA|ASIA)[A-Z0-9]{16})\b'
    min_entropy: 3.0
    confidence: high
  - name: Key in the style that most model providers use, of any length
    id: moot.provider-api-key
    pattern: '\b(sk-(?:[a-z0-9]{2,8}-){0,2}[A-Za-z0-9_-]{0,8}[A-Za-z0-9]{12}[A-Za-z0-9_-]{16,})'
    min_entropy: 3.5
    confidence: high
    pattern_requirements: {min_digits: 1}
  - name: Private key whose end is out of view
    id: moot.private-key
    pattern: '(-----BEGIN[A-Z ]+PRIVATE KEY-----(?:\s[\s+-]*[A-Za-z0-9+/=]{20,})+)'
    min_entropy: 3.5
    confidence: high
  - name: Random value given to a name such as password or token
    id: moot.credential
    pattern: '(?i)(?:secret|passw(?:or)?d|token|(?:api|access|secret|private)[_-]?key)["'']?[ \t]*(?::=|=>|[:=])[ \t]*["'']?([A-Za-z0-9+/_!@#%^&*~-]{12,}=*)(?:["''\s]|$)'
    min_entropy: 3.2
    confidence: medium
    pattern_requirements: {min_digits: 2}
