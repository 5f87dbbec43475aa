// A guarded tool. Usage: node lookup.ts ORDER
import { guard } from "./guard.ts";

async function getOrder(order: string): Promise<string> {
  await guard("get_order", { order }, "support");
  return `${order} has shipped`;
}

console.log(await getOrder(process.argv[2]));
