"""List the words and commands that mean credentials, and those that name a harmless value.

A word in a list matches whole, or as a part of a name such as `DB_PASS` or `dbPass`. A stem matches anywhere.
"""

PASSWORD_STEMS = """password pasword passowrd passwd passwort passphrase passcode kennwort wachtwoord contraseña
    contrasena lösenord losenord passord adgangskode salasana hasło haslo hasła jelszó şifre парол κωδικ
    סיסמ رمز पासवर्ड รหัสผ่าน 密码 密碼 口令 パスワード 暗証 合言葉 비밀번호 비번 암호""".split()
PASSWORD_STEMS += ["mot de passe", "mots de passe", "mật khẩu", "kata sandi", "كلمة المرور", "كلمة السر"]
PASSWORD_WORDS = "pw pwd pass pswd psw psk mdp senha heslo parola clave sandi".split()

LOGIN_STEMS = """credential credencia credenzia secret zugangsdaten geheim segredo identifiant anmeld секрет логин
    учетн 凭证 账号 帳號 登录 ログイン 認証 로그인 계정""".split()
LOGIN_STEMS += ["log in", "logs in", "logged in", "log into", "log on", "sign in", "signs in", "identified by"]
LOGIN_STEMS += ["protected with", "prompt with", "decrypt", "encrypted with", "superuser", "basic auth", "jwt.sign"]
LOGIN_STEMS += ["| sudo -s", "--encrypt"]
LOGIN_WORDS = "cred creds login logins logon signin unlock unlocks community wifi wpa".split()
LOGIN_WORDS += """mysql mysqldump mysqladmin mariadb psql pgpass mongo mongosh mongodump mongorestore
    redis sqlcmd sqlplus cqlsh sshpass htpasswd chpasswd netrc keytool storepass keypass ipmitool
    ldapsearch ldapmodify smbclient mosquitto rabbitmqctl snmpwalk snmpget nmcli xfreerdp rdesktop lftp
    unzip unrar rar 7z 7za requirepass masterauth securestring cmdkey kinit useradd""".split()

KEY_STEMS = """token apikey bearer authoriz authoris schlüssel sleutel nyckel ключ токен 密钥 秘钥 密鑰 金鑰 令牌
    トークン キー シークレット 鍵 토큰 키 مفتاح 🔑 🔐 🗝""".split()
KEY_WORDS = """key keys appkey auth cookie sessionid sid sig pat totp otp mfa hmac jwt license licence
    unseal pepper webhook dsn clé cle clef jeton chave chiave llave klucz anahtar kunci recovery fernet
    salt""".split()

ACCESS_STEMS = "authenticat encrypt connect".split()
ACCESS_WORDS = """user username admin root account sudo ssh vpn ftp sftp smtp imap ldap rdp vnc db
    database vault keystore keychain access session seed signing signature rotated rotate api curl
    openssl gpg zip ssid wlan router console prompt prompts prompted asks code codes header
    oauth""".split()

HARMLESS_WORDS = frozenset(
    """id ids kid uuid guid ulid hash hashed hashes sha md digest checksum fingerprint thumbprint etag
    commit commits revision rev build version tag branch trace span request run job ticket issue pr
    migration image integrity nonce pubkey sitekey cursor pod container model address contract serial
    arn bucket class method function prefix release deployment tenant customer namespace channel
    correlation font color colour selector cluster instance project workspace topic queue table index
    region zone volume snapshot artifact bundle chunk slug sku order""".split()
)
"""A value right after one of these is an identifier, whatever else stands near."""

KINDS_OF_KEY = frozenset(
    """public pub publishable site host gpg pgp cache idempotency partition sort primary foreign object
    row dedup dedupe shard lookup page next continuation design translation storage redis kms""".split()
)
"""A key or a token of one of these kinds is no credential."""

OTHER_SENSES = (
    r"(?:tests?|checks?|all|first|second|third|last|next|single|one|render|to|must|should|will|not|we|\d)[ _]pass\b"
    r"|pass[- ](?:the|a|an|it|in|through|rate|on|to|when|with)\b|-pass\b|tokeniz|tokens\b|passwordless|secret to\b"
    r"|key (?:insight|point|finding|idea|lesson|decision|change|file)"
)
"""Phrases in which such a word means something else."""

USER_THEN_PASSWORD = r"\b[ul]/p\b|\b(?:u|usr|user) ?[:=] ?[^\s,]{1,80}+[ ,/]{1,9}+p ?[:=]"
"""Short forms such as `u: kim p: ...`."""

CODE_NAMES = ("pin", "door code", "access code", "unlock code", "alarm code", "gate code", "backup code")
"""Names for which a number is a secret."""

GROUPED_NAMES: tuple[str, ...] = (
    "recovery code",
    "recovery key",
    "backup code",
    "app password",
    "totp",
    "2fa seed",
    "2fa secret",
)
GROUPED_NAMES += ("mfa seed", "mfa secret", "licence key", "license key", "product key", "activation key")
"""Names for a secret that is written in groups of equal length, as `ABCD EFGH IJKL MNOP` is."""

SETTING_NAMES = ("api_key", "apikey", "secret", "secret_key", "auth_token")
"""Names for which a plain word is a secret only as `name=word`."""

STATING_NAMES = (
    *PASSWORD_STEMS,
    *("senha", "heslo", "parola", "psk", "pw", "pass:", ".login(", "shared secret"),
    *("seed phrase", "recovery phrase", *CODE_NAMES, *GROUPED_NAMES, *SETTING_NAMES),
)
"""Names for which even a plain word or a number can be a secret."""
