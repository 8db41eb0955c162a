"""Crawls Shopify shops into SQLite with Scrapy: spider.py SCHEMA DATABASE ORIGIN...

Each page is one transaction, without item pipelines. A variant is written only if it changed.
"""

import sqlite3
import sys
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy.resolver import dnscache

Row = tuple[Any, ...]

SETTINGS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1,
    "RANDOMIZE_DOWNLOAD_DELAY": False,
    "CONCURRENT_REQUESTS": 256,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    # Scrapy does not verify certificates by default.
    "DOWNLOADER_CLIENTCONTEXTFACTORY": "scrapy.core.downloader.contextfactory.BrowserLikeContextFactory",
}


@dataclass
class Shop:
    """The crawl state of one shop, with its stored variants by id."""

    id: int
    origin: str
    stored_variants: dict[int, Row]


def parse_currency(response: Response) -> str:
    for cookie in response.headers.getlist("Set-Cookie"):
        name, _, value = cookie.partition(b";")[0].partition(b"=")
        if name == b"cart_currency":
            return value.decode()

    return ""


class ShopifySpider(Spider):
    name = "shopify"

    def __init__(self, database: sqlite3.Connection, origins: list[str]) -> None:
        super().__init__()
        self.database = database
        self.origins = origins
        self.now = int(time.time())

    async def start(self) -> AsyncIterator[Request]:
        for origin in self.origins:
            shop = self.load_shop(origin)
            yield self.build_request(shop, 1)

    def load_shop(self, origin: str) -> Shop:
        with self.database:
            [(shop_id,)] = self.database.execute(
                "INSERT INTO shops (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id",
                (urlsplit(origin).hostname,),
            )

        rows = self.database.execute(
            "SELECT id, title, sku, price, compare_at_price, currency, available FROM variants WHERE shop_id = ?",
            (shop_id,),
        )

        return Shop(shop_id, origin, {row[0]: row[1:] for row in rows})

    def build_request(self, shop: Shop, page: int) -> Request:
        url = f"{shop.origin}/products.json?limit=250&page={page}"
        return Request(url, self.parse_page, cb_kwargs={"shop": shop, "page": page})

    def parse_page(self, response: Response, shop: Shop, page: int) -> Iterator[Request]:
        products = orjson.loads(response.body)["products"]
        if not products:
            return

        with self.database:
            self.save_products(shop, products)
            self.save_variants(shop, products, parse_currency(response))

        yield self.build_request(shop, page + 1)

    def save_products(self, shop: Shop, products: list[dict[str, Any]]) -> None:
        self.database.executemany(
            """INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            title = excluded.title, url = excluded.url, brand = excluded.brand, category = excluded.category,
            tags = excluded.tags, images = excluded.images, options = excluded.options,
            description = excluded.description, seen_at = excluded.seen_at""",
            [
                (
                    shop.id,
                    product["id"],
                    product["title"],
                    f"{shop.origin}/products/{product['handle']}",
                    product["vendor"],
                    product["product_type"],
                    "\n".join(product["tags"]),
                    "\n".join([image["src"] for image in product["images"]]),
                    "\n".join([option["name"] for option in product["options"]]),
                    product["body_html"],
                    self.now,
                )
                for product in products
            ],
        )

    def save_variants(self, shop: Shop, products: list[dict[str, Any]], currency: str) -> None:
        variant_rows: list[Row] = []
        history_rows: list[Row] = []

        for product in products:
            for variant in product["variants"]:
                price_state = (variant["price"], variant["compare_at_price"] or "", currency, int(variant["available"]))
                state = (variant["title"], variant["sku"] or "", *price_state)

                previous = shop.stored_variants.get(variant["id"])
                if previous != state:
                    variant_rows.append((shop.id, variant["id"], product["id"], *state))
                    if previous is None or previous[2:] != price_state:
                        history_rows.append((shop.id, variant["id"], self.now, *price_state))

        self.database.executemany("REPLACE INTO variants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", variant_rows)
        self.database.executemany("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)", history_rows)


def main(schema_path: str, database_path: str, *origins: str) -> None:
    database = sqlite3.connect(database_path)
    database.executescript(Path(schema_path).read_text())

    process = CrawlerProcess(SETTINGS)
    for origin in origins:
        dnscache[urlsplit(origin).hostname or ""] = "127.0.0.1"

    process.crawl(ShopifySpider, database, list(origins))
    process.start()
    database.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
