// What the shop begins with. The people are invented.

import { LanguageCode, Permission } from "@vendure/core";

/** @import { Ask } from "./admin.js" */

/** @type {import("@vendure/core").InitialData} */
export const SETTINGS = {
  defaultLanguage: LanguageCode.en,
  defaultZone: "Americas",
  countries: [{ code: "US", name: "United States", zone: "Americas" }],
  taxRates: [{ name: "No tax", percentage: 0 }],
  shippingMethods: [{ name: "Post", price: 500 }],
  paymentMethods: [{ name: "Card", handler: { code: "card", arguments: [] } }],
  roles: [{ code: "orders", description: "Reads and changes orders", permissions: [Permission.ReadOrder, Permission.UpdateOrder] }],
  collections: [],
};

const ADDRESS = {
  fullName: "Sam Example",
  streetLine1: "1 Old Road",
  streetLine2: "Flat 3",
  city: "Salem",
  province: "OR",
  postalCode: "97301",
  countryCode: "US",
};

/**
 * An account that can do nothing but read and change orders.
 * @param {Ask} ask
 * @param {string} emailAddress
 * @param {string} password
 */
export async function addClerk(ask, emailAddress, password) {
  const roles = await ask('{ roles(options: { filter: { code: { eq: "orders" } } }) { items { id } } }');
  await ask("mutation($input: CreateAdministratorInput!) { createAdministrator(input: $input) { id } }", {
    input: { firstName: "Interlock", lastName: "Engine", emailAddress, password, roleIds: [roles.items[0].id] },
  });
}

/**
 * Customer 1, with orders 1 to `count`: each a kettle for 145 and postage for 5, paid and not yet sent.
 * @param {Ask} ask
 * @param {number} count
 */
export async function addOrders(ask, count) {
  const translations = [{ languageCode: "en", name: "Kettle" }];
  const product = await ask("mutation($input: CreateProductInput!) { createProduct(input: $input) { id } }", {
    input: { translations: [{ ...translations[0], slug: "kettle", description: "" }] },
  });
  const [variant] = await ask("mutation($input: [CreateProductVariantInput!]!) { createProductVariants(input: $input) { id } }", {
    input: [{ productId: product.id, sku: "kettle", price: 14500, stockOnHand: count, translations }],
  });
  const customer = await ask("mutation($input: CreateCustomerInput!) { createCustomer(input: $input) { __typename ... on Customer { id } } }", {
    input: { firstName: "Sam", lastName: "Example", emailAddress: "sam@example.com" },
  });
  for (let placed = 0; placed < count; placed++) {
    const { id } = await ask("mutation { createDraftOrder { id } }");
    await ask(
      `mutation($id: ID!, $customer: ID!, $variant: ID!, $address: CreateAddressInput!) {
        setCustomerForDraftOrder(orderId: $id, customerId: $customer) { __typename }
        addItemToDraftOrder(orderId: $id, input: { productVariantId: $variant, quantity: 1 }) { __typename }
        setDraftOrderShippingAddress(orderId: $id, input: $address) { __typename }
        setDraftOrderShippingMethod(orderId: $id, shippingMethodId: 1) { __typename }
        transitionOrderToState(id: $id, state: "ArrangingPayment") { __typename }
        addManualPaymentToOrder(input: { orderId: $id, method: "card", metadata: {} }) { __typename }
      }`,
      { id, customer: customer.id, variant: variant.id, address: ADDRESS },
    );
  }
}
