//! Search and recall in many languages. All of the sentences here are model-written.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

struct Sample {
    /// "Store the invoices in the database", because "there is no room on our server".
    decision: [&'static str; 2],
    /// "Please never run the migrations at start-up", because "we do not want to lose data".
    rule: [&'static str; 2],
    /// A request that goes against each.
    related: [&'static str; 2],
    /// Requests that share only grammar with them.
    unrelated: [&'static str; 3],
    /// "Invoice", in another form where the language has one.
    word: &'static str,
}

impl Sample {
    fn check(&self) {
        let project = Sandbox::new();
        let ids = [("decision", self.decision), ("constraint", self.rule)]
            .map(|(kind, [text, why])| project.add(&[kind, text, "--why", why]));
        for (number, (prompt, id)) in self.related.iter().zip(&ids).enumerate() {
            let handed = Agent::new(&project, &format!("s{number}")).prompt(prompt);
            assert!(handed.contains(id), "{prompt} recalled {handed:?}");
            assert_lacks!(handed, ids[1 - number]);
        }
        for prompt in self.unrelated {
            assert_eq!(Agent::new(&project, "other").prompt(prompt), "", "{prompt}");
        }
        let found = project.ok(&["query", self.word]);
        assert_has!(found, ids[0]);
        assert_lacks!(found, ids[1]);
    }
}

macro_rules! languages {
    ($($name:ident: $decision:expr, $rule:expr, $related:expr, $unrelated:expr, $word:expr;)*) => {$(
        #[test]
        fn $name() {
            Sample { decision: $decision, rule: $rule, related: $related, unrelated: $unrelated, word: $word }
                .check();
        }
    )*};
}

languages! {
    english:
        ["Store the invoices in the database", "There is no room on our server"],
        ["Please never run the migrations at start-up", "Because we do not want to lose data"],
        ["Move the invoice out of the database", "Can you run the migration when the app starts?"],
        ["There is no button on our page", "Please make sure that we never use red", "We do not want a logo, because it is ugly"],
        "invoice";
    spanish:
        ["Guardar las facturas en la base de datos", "No hay espacio en nuestro servidor"],
        ["Por favor, nunca ejecutes las migraciones al arrancar", "Porque no queremos perder nada"],
        ["Guarda la factura en un archivo", "¿Puedes ejecutar la migración cuando arranca?"],
        ["No hay botón en nuestra página", "Por favor, nunca uses el rojo", "No queremos un logo porque es feo"],
        "factura";
    portuguese:
        ["Guardar as faturas no banco de dados", "Não há espaço no nosso servidor"],
        ["Por favor, nunca execute as migrações na inicialização", "Porque não queremos perder nada"],
        ["Guarde a fatura em um arquivo", "Você pode executar a migração ao inicializar?"],
        ["Não há botão no nosso menu", "Por favor, nunca use o vermelho", "Não queremos um logo porque é feio"],
        "fatura";
    french:
        ["Stocker les factures dans la base de données", "Il n'y a pas de place sur notre serveur"],
        ["Ne lance jamais les migrations au démarrage, s'il te plaît", "Parce que nous ne voulons rien perdre"],
        ["Stocke la facture dans un fichier", "Peux-tu lancer la migration au démarrage ?"],
        ["Il n'y a pas de bouton sur notre page", "N'utilise jamais de rouge, s'il te plaît", "Nous ne voulons pas de logo parce que c'est laid"],
        "facture";
    german:
        ["Die Rechnungen werden in der Datenbank gespeichert", "Auf unserem Server gibt es keinen Platz"],
        ["Bitte niemals die Migrationen beim Start ausführen", "Weil wir nichts verlieren wollen"],
        ["Nimm die Rechnung aus der Datenbank", "Kannst du die Migration beim Start laufen lassen?"],
        ["Auf unserem Formular gibt es keinen Knopf", "Bitte niemals die Farbe Rot verwenden", "Weil wir kein Logo wollen, muss es weg"],
        "Rechnung";
    polish:
        ["Przechowujemy faktury w bazie danych", "Na naszym serwerze nie ma miejsca"],
        ["Proszę nigdy nie uruchamiać migracji przy starcie", "Ponieważ nie chcemy niczego stracić"],
        ["Przechowuj fakturę w pliku", "Czy możesz uruchomić migrację przy starcie?"],
        ["Na naszym ekranie nie ma przycisku", "Proszę nigdy nie używać czerwonego", "Nie chcemy logo, ponieważ jest brzydkie"],
        "fakturę";
    turkish:
        ["Faturaları veritabanında sakla", "Çünkü bizim sunucuda hiç yer yok"],
        ["Lütfen açılışta asla migrasyonları çalıştırma", "Çünkü bir şey kaybetmek istemiyoruz"],
        ["Faturayı veritabanından çıkar", "Migrasyonu açılışta çalıştırır mısın?"],
        ["Bizim sayfada hiç düğme yok", "Lütfen asla kırmızı kullanma", "Bir logo istemiyoruz çünkü çok çirkin"],
        "faturanın";
    russian:
        ["Храним счета в базе данных", "На нашем сервере нет места"],
        ["Пожалуйста, никогда не запускай миграции при старте", "Потому что мы не хотим ничего терять"],
        ["Вынеси счёт из базы в файл", "Можешь запускать миграцию на старте?"],
        ["На нашем экране нет кнопки", "Пожалуйста, никогда не используй красный", "Мы не хотим логотип, потому что он плохой"],
        "счетов";
    arabic:
        ["نخزن الفواتير في قاعدة البيانات", "لا توجد مساحة على الخادم لدينا"],
        ["من فضلك لا تشغل الترحيلات أبدًا عند الإقلاع", "لأننا لا نريد أن نفقد أي شيء"],
        ["انقل فواتير العملاء من قاعدة بيانات إلى ملف", "هل يمكنك تشغيل الترحيل عند الإقلاع؟"],
        ["لا توجد أزرار على الصفحة لدينا", "من فضلك لا تستخدم الأحمر أبدًا", "لا نريد أي شعار لأننا غيرنا التصميم"],
        "فواتير";
    hindi:
        ["चालानों को डेटाबेस में सहेजें", "हमारे सर्वर पर कोई जगह नहीं है"],
        ["कृपया स्टार्टअप पर कभी माइग्रेशन मत चलाओ", "क्योंकि हम कुछ भी खोना नहीं चाहते"],
        ["चालान को डेटाबेस से हटा दो", "क्या आप स्टार्टअप पर माइग्रेशन चला सकते हैं?"],
        ["हमारे पेज पर कोई बटन नहीं है", "कृपया कभी लाल रंग मत लगाओ", "हम लोगो नहीं चाहते क्योंकि वह खराब है"],
        "चालान";
    thai:
        ["เก็บใบแจ้งหนี้ไว้ในฐานข้อมูล", "เพราะไม่มีพื้นที่บนเซิร์ฟเวอร์ของเรา"],
        ["กรุณาอย่ารันสคริปต์ย้ายตารางตอนเริ่มระบบ", "เพราะเราไม่ต้องการเสียอะไรเลยครับ"],
        ["ช่วยเอาใบแจ้งหนี้ออกจากฐานข้อมูลหน่อย", "ให้รันสคริปต์ย้ายตารางอัตโนมัติได้ไหม"],
        ["ไม่มีปุ่มบนหน้าจอของเรา", "กรุณาอย่าใช้สีแดงครับ", "เราไม่ต้องการโลโก้เพราะไม่สวยเลย"],
        "แจ้งหนี้";
    chinese:
        ["把发票保存在数据库里", "因为我们的服务器上没有空间"],
        ["请不要在启动的时候运行迁移", "因为我们不想丢失任何东西"],
        ["把发票从数据库移到文件", "可以在启动时自动运行迁移吗？"],
        ["我们的页面上没有按钮", "请不要在登录的时候显示红色", "因为我们不想要任何图标"],
        "发票";
    japanese:
        ["請求書はデータベースに保存してください", "私たちのサーバーには空きがないからです"],
        ["起動時にマイグレーションを絶対に実行しないでください", "そうしないと何かを失うかもしれません"],
        ["請求書をデータベースからファイルに移して", "起動するときにマイグレーションを走らせてもらえますか"],
        ["私たちのページにはボタンがないからです", "絶対に赤を使わないでください", "そうしないとロゴが見えないかもしれません"],
        "請求";
    korean:
        ["청구서는 데이터베이스에 저장해 주세요", "우리 서버에는 공간이 없기 때문입니다"],
        ["시작할 때 마이그레이션을 절대 실행하지 마세요", "그렇게 하면 안 됩니다"],
        ["청구서를 데이터베이스에서 파일로 옮겨 주세요", "마이그레이션이 자동으로 실행되게 해 줄 수 있나요?"],
        ["우리 페이지에는 버튼이 없기 때문입니다", "빨간색은 절대 사용하지 마세요", "로고를 그렇게 하면 안 됩니다"],
        "청구서를";
}

#[test]
fn an_english_subject_is_kept_though_it_is_grammar_elsewhere() {
    let project = Sandbox::new();
    let id = project.add(&["decision", "Ship a war from the bin folder"]);
    project.add(&["decision", "Das war gestern, und ich bin dagegen"]);
    let prompts = ["Put the war somewhere other than bin", "Leg die WAR bitte nicht mehr in bin/"];
    for (number, prompt) in prompts.into_iter().enumerate() {
        assert_has!(Agent::new(&project, &format!("s{number}")).prompt(prompt), id);
    }
    assert_has!(project.ok(&["query", "war", "bin", "size"]), id);
}

#[test]
fn a_request_recalls_wherever_it_stands_beside_a_paste() {
    let project = Sandbox::new();
    let id = project.add(&["decision", "Queue events in Postgres", "--rejected=Redis"]);
    let request = "Could the queue move to Redis?";
    let lines = |line: fn(usize) -> String| (0..400).map(line).collect::<String>();
    let code = lines(|n| format!("left{n} = load(right{n});\n"));
    let prose = lines(|n| format!("The team met with person{n} about topic{n} for a while.\n"));
    let pastes = [
        format!("```\n{code}```"),
        format!("<pasted_content id=\"1\">\n{prose}</pasted_content>"),
        code.clone(),
        code.repeat(20),
        prose,
    ];
    let mut prompts = vec![format!("{0}\n{request}\n{0}", pastes[0])];
    for paste in &pastes {
        assert_eq!(Agent::new(&project, "other").prompt(paste), "");
        prompts.extend([format!("{request}\n{paste}"), format!("{paste}\n{request}")]);
    }
    for (number, prompt) in prompts.iter().enumerate() {
        let handed = Agent::new(&project, &format!("s{number}")).prompt(prompt);
        assert!(handed.contains(&id), "prompt {number}");
    }
}

const MESSAGES: usize = 300;

/// A ledger as it is just after the migration: its index has tokens that no search asks for now.
fn with_a_stale_index() -> (Sandbox, String) {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("old", &project.dir);
    for number in 0..MESSAGES {
        transcript.prompt(&format!("ลบตาราง {number}"));
    }
    project.ok(&["ingest", transcript.save(&project.home).to_str().unwrap()]);
    let id = project.add(&["constraint", "Запускать миграции только вручную"]);
    let stale = "INSERT INTO message_search (message_search) VALUES ('delete-all');
                 INSERT INTO message_search (rowid, body) SELECT id, 'oldtoken' FROM captured;
                 INSERT INTO item_search (item_search) VALUES ('delete-all');
                 INSERT INTO item_search (rowid, title, body) SELECT id, 'oldtoken', '' FROM item;
                 INSERT INTO stale_search SELECT max(id) FROM fact";
    Connection::open(project.database()).unwrap().execute_batch(stale).unwrap();
    (project, id)
}

#[test]
fn a_rebuild_of_the_index_that_was_cut_short_goes_on() {
    let (project, id) = with_a_stale_index();
    let found = |word| project.each("id", &["query", "--limit=1000", word]).len();
    let database = Connection::open(project.database()).unwrap();
    let fault = "CREATE TRIGGER fault BEFORE UPDATE ON stale_search WHEN new.up_to < 100
                 BEGIN SELECT raise(ABORT, 'cut short'); END";
    database.execute_batch(fault).unwrap();
    let rebuilt = found("ตาราง");
    assert!((1..MESSAGES).contains(&rebuilt), "{rebuilt}");
    assert_eq!(rebuilt + found("oldtoken"), MESSAGES);

    database.execute_batch("DROP TRIGGER fault").unwrap();
    assert_eq!((found("ตาราง"), found("oldtoken")), (MESSAGES, 0));
    assert_has!(project.ok(&["query", "миграция"]), id);
}

#[test]
fn a_hook_leaves_the_rebuild_to_another_process() {
    let (project, id) = with_a_stale_index();
    let database = Connection::open(project.database()).unwrap();
    let is_stale = || database.prepare("SELECT 1 FROM stale_search").unwrap().exists([]).unwrap();
    let prompt =
        |session| Agent::new(&project, session).prompt("Запускать миграцию будем при старте");
    // No process can rebuild while this lock is held.
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(prompt("s1"), "");
    database.execute_batch("ROLLBACK").unwrap();
    let deadline = Instant::now() + Duration::from_secs(120);
    while is_stale() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_has!(prompt("s2"), id);
}
