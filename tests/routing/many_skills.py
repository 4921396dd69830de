"""Adds the other skills of a large retailer to a project, to make 200 with the shipped seven.

    python3 many_skills.py PROJECT

Every third has only a description. The rest have a trigger and examples in both languages. A line of
{text, skill, source} for each, in words that are not its examples', goes to standard output.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

COUNT = 193


class Action(NamedTuple):
    name: str
    description: str
    examples: tuple[str, ...]
    probe: str


SHOW = Action(
    "show",
    "Show the customer their {en}, and its current state.",
    ("show my {en}", "where can I see my {en}", "I want to check my {en}", "查看我的{zh}", "{zh}在哪里看"),
    "could you pull up my {en}",
)
CHANGE = Action(
    "change",
    "Change the details of the customer's {en}.",
    ("change my {en}", "I need to update my {en}", "how do I edit the {en}", "修改{zh}", "帮我改一下{zh}"),
    "please make a change to my {en}",
)
CANCEL = Action(
    "cancel",
    "Cancel or remove the customer's {en}.",
    ("cancel my {en}", "I don't need the {en} any more", "please remove the {en}", "取消{zh}", "{zh}不要了"),
    "I'd like to cancel the {en} today",
)
START = Action(
    "start",
    "Set up a new {en} for the customer.",
    ("set up a {en}", "I'd like a new {en}", "how do I get a {en}", "我要申请{zh}", "怎么办理{zh}"),
    "can you set me up with a new {en}",
)
EXPLAIN = Action(
    "explain",
    "Answer questions about {en}.",
    ("tell me about {en}", "I have a question on {en}", "how does {en} work", "介绍一下{zh}", "想了解{zh}"),
    "what should I know about {en}",
)

# What a customer can have, by folder. Each gives four skills.
BELONGINGS = {
    "account/profile": "wish list 心愿单, size profile 尺码档案, passkey 通行密钥, family profile 家庭档案",
    "account/alerts": "price alert 降价提醒, restock alert 补货提醒, newsletter 电子报",
    "loyalty": "membership 会员, referral link 邀请链接, birthday reward 生日礼",
    "money": "gift card 礼品卡, instalment plan 分期计划, store card 联名卡, direct debit 自动扣款",
    "services/home": "installation visit 上门安装, repair booking 维修预约, recycling pickup 回收预约",
    "services/store": "fitting appointment 试衣预约, eye test 验光, parking permit 停车证, workshop seat 课程名额",
    "services/plans": "warranty plan 延保, coffee subscription 咖啡订阅, phone contract 话费套餐, pet insurance 宠物保险",
    "gifts": "wedding registry 婚礼清单, engraving 刻字, greeting message 贺卡留言",
    "business": "trade account 企业账户, bulk quote 批量报价, seller listing 商品上架, api key 接口密钥",
    "community": "product review 商品评价, forum post 论坛帖子, photo album 相册",
}
# What a customer can ask about. Each gives one.
SUBJECTS = {
    "advice/clothing": "shoe sizing 鞋码, fabric care 面料保养, waterproofing 防水, ring sizing 戒指尺寸, "
    "school uniforms 校服, tailoring 改衣, leather care 皮具保养, maternity wear 孕妇装",
    "advice/home": "mattress firmness 床垫软硬, paint colours 油漆颜色, furniture assembly 家具组装, "
    "light bulbs 灯泡, energy labels 能效标识, house plants 绿植, curtain measuring 窗帘测量, cookware 锅具",
    "advice/tech": "battery life 电池续航, bluetooth pairing 蓝牙配对, firmware 固件, screen sizes 屏幕尺寸, "
    "wifi routers 路由器, printer ink 墨盒, memory cards 存储卡, smart speakers 智能音箱",
    "advice/food": "allergens 过敏原, organic produce 有机食品, wine pairing 配酒, baby formula 奶粉, "
    "vitamins 维生素, shelf life 保质期, recipes 食谱, halal food 清真食品",
    "company": "opening hours 营业时间, careers 招聘, privacy 隐私, accessibility 无障碍, sustainability 环保, "
    "press enquiries 媒体合作, charity work 公益, franchising 加盟, product recalls 产品召回, cookies 浏览记录",
    "buying": "customs duty 关税, payment methods 支付方式, price matching 比价, click and collect 到店自提, "
    "gift wrapping 礼品包装, pre-orders 预售, age checks 年龄验证, trade-ins 以旧换新, free samples 试用装, "
    "refurbished goods 翻新机, stock levels 库存",
}


def write_skill(folder: Path, action: Action, en: str, zh: str, *, has_examples: bool) -> str:
    name = f"{action.name}-{en.replace(' ', '-')}"
    lines = [f"name: {name}", f"description: {action.description.format(en=en)}"]
    if has_examples:
        examples = [example.format(en=en, zh=zh) for example in action.examples]
        lines.append(f"triggers: {json.dumps({'core': [en, zh]}, ensure_ascii=False)}")
        lines.append(f"examples: {json.dumps({'match': examples}, ensure_ascii=False)}")
    (folder / name).mkdir(parents=True)
    text = "\n".join(["---", *lines, "---", "", "Help the customer with this.", ""])
    (folder / name / "SKILL.md").write_text(text, encoding="utf-8")
    return name


def main(project: Path) -> None:
    skills = [
        (group, action, thing)
        for table, actions in ((BELONGINGS, (SHOW, CHANGE, CANCEL, START)), (SUBJECTS, (EXPLAIN,)))
        for group, things in table.items()
        for thing in things.split(", ")
        for action in actions
    ]
    assert len(skills) == COUNT, len(skills)
    for number, (group, action, thing) in enumerate(skills):
        en, zh = thing.rsplit(" ", 1)
        has_examples = number % 3 != 0
        name = write_skill(project / "skills" / group, action, en, zh, has_examples=has_examples)
        source = "with examples" if has_examples else "description only"
        print(json.dumps({"text": action.probe.format(en=en), "skill": name, "source": source}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
